"""Which exports a table has taken. The record is beside the table, and commits with its rows."""

from psycopg import sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import Method, TableName
from aws_pricing_to_bq.postgres.database import Connection, lock, statement
from aws_pricing_to_bq.postgres.exports import Manifest

LEDGER = "pg_sync_imports"


class Ledger:
    def __init__(self, connection: Connection, integration: str, target: TableName) -> None:
        self._connection = connection
        self._schema = target.schema
        self._parts: dict[str, sql.Composable] = {
            "schema": sql.Identifier(target.schema),
            "schema_name": sql.Literal(target.schema),
            "ledger": sql.Identifier(target.schema, LEDGER),
            "ledger_name": sql.Literal(LEDGER),
            "integration": sql.Literal(integration),
            "target": sql.Literal(target.table),
        }

    def create(self) -> None:
        """Asks first, because even IF NOT EXISTS needs the right to create."""
        with self._connection.transaction():
            lock(self._connection, self._schema)
            ((has_schema, has_ledger),) = self._connection.execute(statement("ledger_exists", **self._parts))
            if not has_schema:
                self._connection.execute(statement("schema_create", **self._parts))
            if not has_ledger:
                self._connection.execute(statement("ledger_create", **self._parts))

    def read(self) -> dict[str, Method]:
        """The method by which each export came in."""
        return {row[0]: Method(row[1]) for row in self._connection.execute(statement("ledger_read", **self._parts))}

    def record(self, export_id: str, method: Method, rows: int | None) -> None:
        """One that was skipped has no count."""
        values = {"export_id": export_id, "method": method.value, "rows": rows}
        literals = {name: sql.Literal(value) for name, value in values.items()}
        self._connection.execute(statement("ledger_record", **self._parts, **literals))


def next_export(ids: list[str], taken: dict[str, Method], method: Method) -> str | None:
    """A replacement makes every export before it needless."""
    replaced = max((export_id for export_id, how in taken.items() if how is Method.replace), default="")
    if method is Method.replace:
        return ids[-1] if ids and ids[-1] > max(taken, default="") else None
    return next((export_id for export_id in ids if export_id not in taken and export_id > replaced), None)


def require_no_gap(manifest: Manifest, ids: list[str], taken: dict[str, Method]) -> None:
    if manifest.previous and manifest.previous not in taken:
        gap = f"export {manifest.previous} is gone, and this table never took it"
    elif not manifest.previous and taken and taken.keys().isdisjoint(ids):
        gap = f"the exports after {max(taken)}, if there were any, are gone"
    else:
        return
    raise PricingError(f"there is a gap before it: {gap}; --allow-gap goes on regardless")
