"""What the rewrites of all topics build on."""

from typing import NoReturn

from sqlglot import exp

from aws_pricing_to_bq.errors import WarehouseError
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import Type, type_of


def null_if_any_is(node: exp.Expr, *operands: exp.Expr) -> exp.Expr:
    return exp.case().when(exp.and_(*(exp.paren(each).is_(exp.null()).not_() for each in operands)), node)


def known_type(node: exp.Expr) -> Type:
    if (kind := type_of(node)) is Type.UNKNOWN and not isinstance(node, exp.Null):
        raise UntypedError(f"DuckDB cannot tell the type of {node.sql('bigquery')[:80]}; CAST it to its type")
    return kind


class UntypedError(WarehouseError):
    """Most often the query has a mistake, such as a misspelt column, which the engine describes better."""


def refuse(what: str, advice: str) -> NoReturn:
    raise WarehouseError(f"DuckDB would not give BigQuery's value for {what}; {advice}")


def function_name(node: exp.Expr) -> str:
    return node.sql("bigquery").partition("(")[0]


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def cast(node: exp.Expr, kind: Type) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType(this=kind))
