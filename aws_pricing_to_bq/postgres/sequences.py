"""Moves a table's sequences past the ids that an import brought, or the application's next insert would collide."""

from collections.abc import Collection

from psycopg import sql

from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.postgres.config import TableName
from aws_pricing_to_bq.postgres.database import Connection, oid_of, statement


def advance_sequences(connection: Connection, table: TableName, loaded_columns: Collection[str]) -> None:
    sequences = connection.execute(statement("table_sequences", oid=oid_of(table)))
    for column, schema, name, oid, is_ascending, low, high, is_allowed in sequences:
        if column not in loaded_columns:
            continue
        if not is_allowed:
            advice = f'grant SELECT and UPDATE on it, and SELECT on the column "{column}"'
            log.warning("the sequence %s.%s may now be behind the loaded ids; %s", schema, name, advice)
            continue
        advance = statement(
            "sequence_advance",
            table=sql.Identifier(*table),
            column=sql.Identifier(column),
            sequence=sql.Identifier(schema, name),
            oid=sql.Literal(oid),
            low=sql.Literal(low),
            high=sql.Literal(high),
            farthest=sql.SQL("max" if is_ascending else "min"),
            beyond=sql.SQL(">=" if is_ascending else "<="),
        )
        connection.execute(advance)
