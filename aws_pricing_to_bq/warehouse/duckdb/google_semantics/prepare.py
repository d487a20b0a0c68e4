"""Makes a connection ready for a user's query, whose tables' types it knows."""

from functools import partial

import duckdb
from sqlglot import exp

from aws_pricing_to_bq.warehouse import Parameters
from aws_pricing_to_bq.warehouse.dialect import as_subquery, is_cte
from aws_pricing_to_bq.warehouse.duckdb.config import Connection
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import UntypedError
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.translate import translate
from aws_pricing_to_bq.warehouse.duckdb.translation import for_duckdb


def prepare(connection: Connection, sql: str, parameters: Parameters) -> str:
    """Returns the statement to run."""
    try:
        *preparation, statement = translate(sql, partial(_columns_of, connection), parameters)
    except UntypedError:
        ((plain, names),) = for_duckdb(f"SELECT * FROM {as_subquery(sql)} LIMIT 0")
        connection.execute(plain, {name: parameters[name] for name in names & parameters.keys()})  # names a mistake
        raise
    for each in preparation:
        connection.execute(each)
    return statement


def _columns_of(connection: Connection, table: exp.Table) -> dict[str, exp.DataType] | None:
    if table.db or not table.this or is_cte(table, table.this.name):
        return None
    source = exp.to_identifier(table.this.name, quoted=True).sql("duckdb")
    if isinstance(table.this, exp.Func):
        source += f"({', '.join(['NULL'] * len(table.this.expressions))})"
    try:
        relation = connection.sql(f"FROM {source}")
    except duckdb.Error:
        return None
    return {name: _google_type(str(type_)) for name, type_ in zip(relation.columns, relation.types, strict=True)}


def _google_type(duckdb_name: str) -> exp.DataType:
    if duckdb_name.startswith("DECIMAL"):
        return exp.DataType.build("NUMERIC" if duckdb_name.endswith(",9)") else "BIGNUMERIC", dialect="bigquery")
    return exp.DataType.build(duckdb_name, dialect="duckdb", udt=True)
