"""Fills one table from one export, inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from psycopg import Cursor, errors, sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import MAX_NAME_BYTES, Integration, Method, TableName
from aws_pricing_to_bq.postgres.database import Connection, listed, statement
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.shards import copy_blocks
from aws_pricing_to_bq.postgres.values import postgres_type
from aws_pricing_to_bq.warehouse.export import Field

_INCOMING = sql.Identifier("pg_temp", "incoming")


class Target:
    def __init__(self, connection: Connection, name: TableName) -> None:
        self._connection = connection
        self._name = name
        self._table = sql.Identifier(*name)
        self._oid = sql.SQL("to_regclass({})").format(self._table.as_string(connection))

    def columns(self) -> dict[str, bool]:
        """Each name, and whether its type is JSON. Empty if there is no such table."""
        return {row[0]: row[1] for row in self._connection.execute(statement("table_columns", oid=self._oid))}

    def fill(self, exports: Exports, manifest: Manifest, integration: Integration) -> None:
        self._run("session")
        is_new = not self.columns()
        if is_new:
            self._create(manifest.columns)
        present = self.columns()
        names = _matched((column.name for column in manifest.columns), list(present), f"table {self._name}")
        key = _matched(integration.key, names, "the export, whose key it should be,")
        as_json = [column.name for column, name in zip(manifest.columns, names, strict=True) if present[name]]
        with closing(copy_blocks(exports, manifest, as_json)) as blocks:
            if integration.method is Method.upsert and not is_new:
                self._run("incoming_create", incoming=_INCOMING, columns=listed(names))
                self._copy(_INCOMING, names, blocks, manifest)
                self._add_key(_INCOMING, key)
                self._merge(names, key)
                return
            if integration.method is Method.replace and not is_new:
                self._require_no_cascade()
                # Not TRUNCATE, which would make readers wait, and show an empty table to those with an older snapshot.
                emptied = self._connection.execute(sql.SQL("DELETE FROM {}").format(self._table))
                self._require_no_shrinking(emptied.rowcount, manifest.rows, integration)
            self._copy(self._table, names, blocks, manifest)
        if is_new and key:
            self._add_key(self._table, key)  # an index is built faster than it is filled

    def preview(self, columns: Sequence[str], rows: int, integration: Integration) -> str:
        """What `fill` would do, in words. It makes the checks that need no writing."""
        present = list(self.columns())
        names = _matched(columns, present or list(columns), f"table {self._name}")
        _matched(integration.key, names, "the export, whose key it should be,")
        if not present:
            return f"would create {self._name} with {rows:,} rows"
        if integration.method is not Method.replace:
            return f"would {integration.method.value} {rows:,} rows in {self._name}"
        self._require_no_cascade()
        ((held,),) = self._connection.execute(sql.SQL("SELECT count(*) FROM {}").format(self._table))
        self._require_no_shrinking(held, rows, integration)
        return f"would replace the {held:,} rows of {self._name} with {rows:,}"

    def _create(self, columns: Sequence[Field]) -> None:
        for column in columns:
            if len(column.name.encode()) > MAX_NAME_BYTES:
                raise PricingError(f'column "{column.name}" needs an alias of at most {MAX_NAME_BYTES} bytes')
        declared = (sql.Identifier(column.name) + sql.SQL(f" {postgres_type(column)}") for column in columns)
        self._connection.execute(sql.SQL("CREATE TABLE {} ({})").format(self._table, sql.SQL(", ").join(declared)))

    def _require_no_shrinking(self, held: int, coming: int, integration: Integration) -> None:
        """A mistyped filter, or a load that failed, is far more likely than the truth."""
        if coming * 2 < held and not integration.allow_shrink:
            raise PricingError(
                f"it would replace {held:,} rows with {coming:,}; if that is right, run again with --allow-shrink, "
                "or set allow_shrink = true on the integration"
            )

    def _require_no_cascade(self) -> None:
        for (child,) in self._connection.execute(statement("table_heirs", oid=self._oid)):
            raise PricingError(f"emptying {self._name} would empty {child}, which inherits from it; use upsert")
        for (child,) in self._connection.execute(statement("table_cascades", oid=self._oid)):
            raise PricingError(f"emptying {self._name} would change {child} through its foreign key; use upsert")

    def _copy(self, table: sql.Identifier, names: list[str], blocks: Iterable[bytes], manifest: Manifest) -> None:
        cursor = self._connection.cursor()
        with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table, listed(names))) as copy:
            for block in blocks:
                copy.write(block)
        if cursor.rowcount != manifest.rows:
            raise PricingError(f"its manifest has {manifest.rows} rows, but {cursor.rowcount} arrived")

    def _add_key(self, table: sql.Identifier, key: list[str]) -> None:
        try:
            self._connection.execute(sql.SQL("ALTER TABLE {} ADD PRIMARY KEY ({})").format(table, listed(key)))
        except errors.UniqueViolation as error:
            raise PricingError(f"two rows of the export share a key: {error.diag.message_detail}") from error
        except errors.NotNullViolation as error:
            raise PricingError(f'column "{error.diag.column_name}" is in the key, so it cannot be NULL') from error

    def _merge(self, names: list[str], key: list[str]) -> None:
        parts = {"incoming": _INCOMING, "old_key": listed(key, "kept"), "new_key": listed(key, "incoming")}
        self._run("upsert_prepare", **parts)
        if others := [name for name in names if name not in key]:
            old, new = listed(others, "kept"), listed(others, "incoming")
            self._run("upsert_update", columns=listed(others), old_values=old, new_values=new, **parts)
        self._run("upsert_insert", columns=listed(names), **parts)

    def _run(self, name: str, /, **parts: sql.Composable) -> Cursor[tuple[Any, ...]]:
        return self._connection.execute(statement(name, table=self._table, **parts))


def _matched(wanted: Iterable[str], present: list[str], owner: str) -> list[str]:
    """As `present` spells them. Letter case means nothing in GoogleSQL, so it only settles a tie."""
    names = []
    for name in wanted:
        found = [name] if name in present else [each for each in present if each.lower() == name.lower()]
        if len(found) != 1:
            raise PricingError(f'{owner} has no column "{name}"; it has {", ".join(present)}')
        names += found
    return names
