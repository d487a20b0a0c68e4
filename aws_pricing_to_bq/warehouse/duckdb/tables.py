"""Creates and drops DuckDB's tables, views and macros, and reads staged files as a table."""

from collections.abc import Sequence

from aws_pricing_to_bq.warehouse.duckdb.config import Connection
from aws_pricing_to_bq.warehouse.duckdb.translation import duckdb_type, escaped_path_literal, for_duckdb
from aws_pricing_to_bq.warehouse.schema import Definition, Materialized, Table, TableFunction


def define(connection: Connection, definition: Definition) -> None:
    if isinstance(definition, Table):
        _define_table(connection, definition)
    elif isinstance(definition, TableFunction):
        names, ((body, _),) = ", ".join(each.name for each in definition.parameters), for_duckdb(definition.body)
        connection.execute(f"CREATE OR REPLACE MACRO {definition.name}({names}) AS TABLE {body}")
    else:
        columns = f"({definition.table.column_list})" if isinstance(definition, Materialized) else ""
        ((body, _),) = for_duckdb(definition.sql)
        connection.execute(f"CREATE OR REPLACE VIEW {definition.name}{columns} AS {body}")


def drop(connection: Connection, name: str) -> None:
    is_view = connection.execute("FROM duckdb_views() WHERE view_name = ?", [name]).fetchall()
    for kind in ("VIEW" if is_view else "TABLE", "MACRO TABLE"):
        connection.execute(f'DROP {kind} IF EXISTS "{name}"')


def read_files(table: Table, uris: Sequence[str]) -> str:
    """A query without parameters, which a view cannot take."""
    types = {column.name: duckdb_type(column.type) for column in table.columns}
    if not uris:
        return "SELECT " + ", ".join(f'NULL::{type_} AS "{name}"' for name, type_ in types.items()) + " LIMIT 0"
    paths = ", ".join(map(escaped_path_literal, uris))
    if uris[0].endswith(".parquet"):
        columns = ", ".join(f'"{name}"::{type_} AS "{name}"' for name, type_ in types.items())
        return f"SELECT {columns} FROM read_parquet([{paths}], hive_partitioning = false)"
    return (
        f"FROM read_json([{paths}], format = 'newline_delimited', compression = 'gzip', columns = {types}, "
        "hive_partitioning = false)"
    )


def _define_table(connection: Connection, table: Table) -> None:
    columns = {c.name: f'"{c.name}" {duckdb_type(c.type)}{" NOT NULL" if c.required else ""}' for c in table.columns}
    for name in table.long_texts:
        columns[name] += " USING COMPRESSION zstd"
    connection.execute(f"CREATE TABLE IF NOT EXISTS {table.name} ({', '.join(columns.values())})")
    present = connection.table(table.name).columns
    for name, column in columns.items():
        if name not in present:
            connection.execute(f"ALTER TABLE {table.name} ADD COLUMN {column}")
