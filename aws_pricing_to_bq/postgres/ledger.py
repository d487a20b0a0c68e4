"""Which exports a table has taken. The record is beside the table, and commits with its rows."""

from datetime import datetime
from typing import NamedTuple

from psycopg import sql

from aws_pricing_to_bq.postgres.config import Method, TableName
from aws_pricing_to_bq.postgres.database import Connection, lock, statement

LEDGER = "pg_sync_imports"


class Taken(NamedTuple):
    method: Method
    is_skipped: bool
    imported_at: datetime  # by the server's clock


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
                self._connection.execute(sql.SQL("CREATE SCHEMA {schema}").format(**self._parts))
            if not has_ledger:
                self._connection.execute(statement("ledger_create", **self._parts))

    def read(self) -> dict[str, Taken]:
        """By export id. Empty before the first import into the schema."""
        ((_, has_ledger),) = self._connection.execute(statement("ledger_exists", **self._parts))
        rows = self._connection.execute(statement("ledger_read", **self._parts)) if has_ledger else ()
        return {export_id: Taken(Method(method), *rest) for export_id, method, *rest in rows}

    def record(self, export_id: str, method: Method, rows: int | None) -> None:
        """One that was skipped has no count."""
        values = {"export_id": export_id, "method": method.value, "rows": rows}
        literals = {name: sql.Literal(value) for name, value in values.items()}
        self._connection.execute(statement("ledger_record", **self._parts, **literals))
