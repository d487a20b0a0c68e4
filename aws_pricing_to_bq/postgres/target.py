"""Fills one table from one export, inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from psycopg import Cursor, errors, sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.cascades import require_no_cascade
from aws_pricing_to_bq.postgres.config import MAX_NAME_BYTES, Integration, Method, TableName
from aws_pricing_to_bq.postgres.database import Connection, listed, oid_of, statement
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.sequences import advance_sequences
from aws_pricing_to_bq.postgres.shards import copy_blocks
from aws_pricing_to_bq.postgres.values import ColumnKind, postgres_type
from aws_pricing_to_bq.warehouse.export import Field

_INCOMING = sql.Identifier("pg_temp", "incoming")


class Column(NamedTuple):
    kind: ColumnKind
    is_always_identity: bool


class _Traits(NamedTuple):
    is_view: bool
    may_hide_rows: bool  # a view, or a table with row-level security for this user


class Target:
    def __init__(self, connection: Connection, name: TableName) -> None:
        self._connection = connection
        self._name = name
        self._table = sql.Identifier(*name)
        self._oid = oid_of(name)

    def columns(self) -> dict[str, Column]:
        """Empty if there is no such table."""
        return {name: Column(*rest) for name, *rest in self._run("table_columns", oid=self._oid)}

    def fill(self, exports: Exports, manifest: Manifest, integration: Integration) -> None:
        self._run("session")
        is_new = not self.columns()
        if is_new:
            self._create(manifest.columns)
        present = self.columns()
        names = _matched((column.name for column in manifest.columns), list(present), f"table {self._name}")
        key = _matched(integration.key, names, "the export, whose key it should be,")
        kinds = {column.name: present[name].kind for column, name in zip(manifest.columns, names, strict=True)}
        with closing(copy_blocks(exports, manifest, kinds)) as blocks:
            if is_new:
                self._copy(self._table, names, blocks, manifest)
                self._identify_rows(key)  # an index is built faster than it is filled
            elif integration.method is Method.upsert:
                self._stage(names, blocks, manifest)
                self._add_key(_INCOMING, key)
                columns = {name: present[name] for name in names}
                self._merge(columns, key, may_hide_rows=self._traits().may_hide_rows)
            else:
                self._replace_or_append(names, blocks, manifest, integration)
        advance_sequences(self._connection, self._name, names)

    def preview(self, columns: Sequence[str], rows: int, integration: Integration) -> str:
        """What `fill` would do, in words. It makes the checks that need no writing."""
        present = list(self.columns())
        names = _matched(columns, present or list(columns), f"table {self._name}")
        _matched(integration.key, names, "the export, whose key it should be,")
        if not present:
            return f"would create {self._name} with {rows:,} rows"
        if integration.method is not Method.replace:
            return f"would {integration.method.value} {rows:,} rows in {self._name}"
        require_no_cascade(self._connection, self._name, is_view=self._traits().is_view)
        held = self._count()
        self._require_no_shrinking(held, rows, integration)
        return f"would replace the {held:,} rows of {self._name} with {rows:,}"

    def _create(self, columns: Sequence[Field]) -> None:
        for column in columns:
            if len(column.name.encode()) > MAX_NAME_BYTES:
                raise PricingError(f'column "{column.name}" needs an alias of at most {MAX_NAME_BYTES} bytes')
        declared = (sql.Identifier(column.name) + sql.SQL(f" {postgres_type(column)}") for column in columns)
        self._connection.execute(sql.SQL("CREATE TABLE {} ({})").format(self._table, sql.SQL(", ").join(declared)))

    def _identify_rows(self, key: list[str]) -> None:
        """PostgreSQL refuses to delete from a published table whose rows it cannot name to the subscribers."""
        if key:
            self._add_key(self._table, key)
        else:
            self._connection.execute(sql.SQL("ALTER TABLE {} REPLICA IDENTITY FULL").format(self._table))

    def _replace_or_append(
        self, names: list[str], blocks: Iterable[bytes], manifest: Manifest, integration: Integration
    ) -> None:
        traits, is_replacing = self._traits(), integration.method is Method.replace
        if is_replacing:
            require_no_cascade(self._connection, self._name, is_view=traits.is_view)
            # Not TRUNCATE, which would make readers wait, and show an empty table to those with an older snapshot.
            emptied = self._connection.execute(sql.SQL("DELETE FROM {}").format(self._table))
            self._require_no_shrinking(emptied.rowcount, manifest.rows, integration)
        if traits.may_hide_rows:  # COPY refuses these
            self._stage(names, blocks, manifest)
            _require_all(self._run("incoming_insert", incoming=_INCOMING, columns=listed(names)).rowcount, manifest)
        else:
            self._copy(self._table, names, blocks, manifest)
        if is_replacing and traits.may_hide_rows:
            self._require_only(manifest.rows)

    def _require_no_shrinking(self, held: int, coming: int, integration: Integration) -> None:
        """A mistyped filter, or a load that failed, is far more likely than the truth."""
        if coming * 2 < held and not integration.allow_shrink:
            raise PricingError(
                f"it would replace {held:,} rows with {coming:,}; if that is right, run again with --allow-shrink, "
                "or set allow_shrink = true on the integration"
            )

    def _traits(self) -> _Traits:
        (row,) = self._run("table_traits", oid=self._oid)
        return _Traits(*row)

    def _require_only(self, rows: int) -> None:
        """A DELETE passes over hidden rows without a word, so each import would add them again."""
        if (held := self._count()) != rows:
            raise PricingError(
                f"{self._name} would show {held:,} rows in place of the export's {rows:,}; its row-level security, "
                "or the view's filter, must let this user see and delete the rows that it inserts"
            )

    def _count(self) -> int:
        ((held,),) = self._connection.execute(sql.SQL("SELECT count(*) FROM {}").format(self._table))
        return int(held)

    def _stage(self, names: list[str], blocks: Iterable[bytes], manifest: Manifest) -> None:
        self._run("incoming_create", incoming=_INCOMING, columns=listed(names))
        self._copy(_INCOMING, names, blocks, manifest)

    def _copy(self, table: sql.Identifier, names: list[str], blocks: Iterable[bytes], manifest: Manifest) -> None:
        cursor = self._connection.cursor()
        with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table, listed(names))) as copy:
            for block in blocks:
                copy.write(block)
        _require_all(cursor.rowcount, manifest)

    def _add_key(self, table: sql.Identifier, key: list[str]) -> None:
        try:
            self._connection.execute(sql.SQL("ALTER TABLE {} ADD PRIMARY KEY ({})").format(table, listed(key)))
        except errors.UniqueViolation as error:
            raise PricingError(f"two rows of the export share a key: {error.diag.message_detail}") from error
        except errors.NotNullViolation as error:
            raise PricingError(f'column "{error.diag.column_name}" is in the key, so it cannot be NULL') from error

    def _merge(self, columns: dict[str, Column], key: list[str], *, may_hide_rows: bool) -> None:
        parts = {"incoming": _INCOMING, "old_key": listed(key, "kept"), "new_key": listed(key, "incoming")}

        def compared(names: list[str]) -> dict[str, sql.Composable]:
            return {"old_values": listed(names, "kept"), "new_values": listed(names, "incoming"), **parts}

        self._run("upsert_prepare", **parts)
        fixed = [name for name, column in columns.items() if column.is_always_identity and name not in key]
        for name in fixed:
            if self._number("upsert_changed", **compared([name])):
                raise PricingError(
                    f'column "{name}" is GENERATED ALWAYS, so it cannot take the other values that the export has '
                    "for existing rows; leave it out of the query, or make it GENERATED BY DEFAULT"
                )
        passed_over = 0  # a policy hides rows from an UPDATE without a word
        if others := [name for name in columns if name not in key and name not in fixed]:
            due = self._number("upsert_changed", **compared(others)) if may_hide_rows else 0
            passed_over = due - self._run("upsert_update", columns=listed(others), **compared(others)).rowcount
        self._run("upsert_insert", columns=listed(columns), **parts)
        if may_hide_rows and (passed_over > 0 or self._number("upsert_missing", **parts)):
            raise PricingError(
                f"the row-level security or view filter of {self._name} does not let this user see and update "
                "all of the export's rows"
            )

    def _number(self, name: str, /, **parts: sql.Composable) -> int:
        ((number,),) = self._run(name, **parts)
        return int(number)

    def _run(self, name: str, /, **parts: sql.Composable) -> Cursor[tuple[Any, ...]]:
        return self._connection.execute(statement(name, table=self._table, **parts))


def _require_all(arrived: int, manifest: Manifest) -> None:
    if arrived != manifest.rows:
        raise PricingError(f"its manifest has {manifest.rows} rows, but {arrived} arrived")


def _matched(wanted: Iterable[str], present: list[str], owner: str) -> list[str]:
    """As `present` spells them. Letter case means nothing in GoogleSQL, so it only settles a tie."""
    names = []
    for name in wanted:
        found = [name] if name in present else [each for each in present if each.lower() == name.lower()]
        if len(found) != 1:
            raise PricingError(f'{owner} has no column "{name}"; it has {", ".join(present)}')
        names += found
    return names
