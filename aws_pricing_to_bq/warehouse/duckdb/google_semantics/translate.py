"""Rewrites a query from its leaves up."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from sqlglot import exp

from aws_pricing_to_bq.warehouse.dialect import parse
from aws_pricing_to_bq.warehouse.duckdb.google_semantics import aliases, casts, dates, nested, numbers, texts
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import (
    DECIMALS,
    ColumnsOf,
    Type,
    alternatives,
    annotate,
    is_float_literal,
    type_of,
)
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import cast
from aws_pricing_to_bq.warehouse.duckdb.translation import generate
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)


def translate(sql: str, columns_of: ColumnsOf, parameters: Mapping[str, Any]) -> list[str]:
    """The statements that prepare a connection, and last the query."""
    query = parse(sql)[0].copy()
    _name_columns(query)
    annotate(query, columns_of, parameters)
    aliases.write_out(query)
    root = exp.Paren(this=query)  # so that the top node can be replaced too
    # Decided before anything moves, since a literal's type depends on its neighbours.
    floats = {id(node) for node in query.find_all(exp.Literal) if _stays_float(node)}
    for node in reversed(list(query.walk())):
        parent, place, index = node.parent, node.arg_key, node.index
        replacement = cast(node, Type.DOUBLE) if id(node) in floats else _as_on_bigquery(node)
        if replacement and parent and place:
            replacement.type = node.type
            parent.set(place, replacement, index)
    statement = generate(root.this)
    return ["SET ieee_floating_point_ops = false", *_macros(statement), statement]


def _macros(statement: str) -> list[str]:
    needed: list[str] = []
    for macro in reversed(SQL("macros").split(";\n")):  # each calls only those above it
        name = macro.split()[3].partition("(")[0]
        if any(f"{name}(" in text.lower() for text in (statement, *needed)):
            needed.insert(0, macro)
    return needed


def _name_columns(query: exp.Expr) -> None:
    numbers = count()
    for column in query.selects if isinstance(query, exp.Query) else ():
        if isinstance(column, exp.Dot) and not column.is_star:
            column.replace(exp.alias_(column.copy(), column.name))
        elif not isinstance(column, exp.Alias | exp.Column) and not column.is_star:
            column.replace(exp.alias_(column.copy(), f"f{next(numbers)}_"))


def _stays_float(literal: exp.Expr) -> bool:
    """DuckDB reads 0.1 as a decimal, which is right only beside one, or in a cast or a table function's call."""
    if not is_float_literal(literal):
        return False
    node = literal
    while isinstance(node.parent, exp.Paren | exp.Neg | exp.Alias):
        node = node.parent
    parent = node.parent.parent if isinstance(node.parent, exp.If) and node.parent.arg_key == "ifs" else node.parent
    assert parent
    peers = [] if isinstance(parent, exp.Select | exp.Struct | exp.PropertyEQ) else [parent, *alternatives(parent)]
    is_argument = isinstance(parent.parent, exp.Table) or isinstance(parent, exp.PercentileCont | exp.PercentileDisc)
    return not is_argument and not any(type_of(peer) in DECIMALS for peer in peers)


def _as_on_bigquery(node: exp.Expr) -> exp.Expr | None:
    """What takes the node's place where sqlglot's own translation would give another value."""
    return next(filter(None, (topic.rewritten(node) for topic in (numbers, casts, texts, dates, nested))), None)
