"""Gives each expression of a user's query its GoogleSQL type, on which its translation for DuckDB depends."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlglot import exp
from sqlglot.dialects.bigquery import BigQuery
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

Type = exp.DType
ColumnsOf = Callable[[exp.Table], Mapping[str, exp.DataType] | None]

DECIMALS = (Type.DECIMAL, Type.BIGDECIMAL)
_WIDENING = (Type.BIGINT, *DECIMALS, Type.DOUBLE)
_OPERATORS = (exp.Func, exp.Binary, exp.Predicate, exp.Bracket)
_OF_VALUE = {
    bool: Type.BOOLEAN,
    int: Type.BIGINT,
    float: Type.DOUBLE,
    Decimal: Type.BIGDECIMAL,
    str: Type.TEXT,
    datetime: Type.TIMESTAMPTZ,
    date: Type.DATE,
}


def type_of(node: exp.Expr) -> Type:
    """With one name for all integers, and one for all texts."""
    kind: Type = node.type.this if node.type else Type.UNKNOWN
    if kind in exp.DataType.INTEGER_TYPES:
        return Type.BIGINT
    return Type.TEXT if kind in exp.DataType.TEXT_TYPES else kind


def is_float_literal(node: exp.Expr) -> bool:
    return node.unnest().is_number and not node.unnest().is_int


def common_type(*nodes: exp.Expr) -> Type:
    """Of numbers. 0.1 is a float, except beside a decimal, whose type it takes."""
    nodes = tuple(node for node in nodes if not isinstance(node, exp.Null))
    kinds = {type_of(node) for node in nodes if not is_float_literal(node)}
    if not kinds <= set(_WIDENING):
        return Type.UNKNOWN
    if kinds.isdisjoint(DECIMALS) and any(map(is_float_literal, nodes)):
        return Type.DOUBLE
    return max(kinds, key=_WIDENING.index, default=Type.BIGINT)


def alternatives(node: exp.Expr) -> list[exp.Expr]:
    """The operands that must have one type."""
    match node:
        case exp.Case():
            parts = [*(branch.args["true"] for branch in node.args["ifs"]), node.args.get("default")]
        case exp.If():
            parts = [node.args["true"], node.args.get("false")]
        case exp.Lag() | exp.Lead():
            parts = [node.this, node.args.get("default")]
        case _:
            parts = list(node.iter_expressions())
    return [part for part in parts if part]


def annotate(query: exp.Expr, columns_of: ColumnsOf, parameters: Mapping[str, Any]) -> None:
    _annotate(query, columns_of, parameters)
    if literals := list(_literals_beside_decimals(query)):
        for literal, kind in literals:
            literal.replace(exp.Cast(this=literal.copy(), to=exp.DataType(this=kind)))
        _annotate(query, columns_of, parameters)
    for table in query.find_all(exp.Table):
        if isinstance(table.this, exp.Func):
            annotate_types(table.this, expression_metadata=_RULES, dialect="bigquery", overwrite_types=False)


def _literals_beside_decimals(query: exp.Expr) -> Iterator[tuple[exp.Expr, Type]]:
    """In a column of a UNION, too, 0.1 takes the type of a decimal."""
    for union in query.find_all(exp.SetOperation):
        if not isinstance(union.parent, exp.SetOperation):
            for column in zip(*(branch.selects for branch in _branches(union)), strict=False):
                values = [each.unalias() for each in column]
                if (kind := common_type(*values)) in DECIMALS:
                    yield from ((value, kind) for value in values if is_float_literal(value))


def _branches(query: exp.Expr) -> list[exp.Query]:
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return [*_branches(query.left), *_branches(query.right)]
    return [query] if isinstance(query, exp.Query) else []


def _annotate(query: exp.Expr, columns_of: ColumnsOf, parameters: Mapping[str, Any]) -> None:
    """sqlglot can only type a query that it has rewritten, so it gets a copy, whose types are carried back."""
    nodes = list(query.walk())
    for number, node in enumerate(nodes):
        node.meta["number"] = number
    copy = query.copy()
    schema: dict[str, object] = {}
    for at, table in enumerate(list(copy.find_all(exp.Table))):
        if columns := columns_of(table):
            name = f"_table_{at}"  # so that a table function counts as a table
            schema[name] = dict(columns)
            if not table.alias:
                table.set("alias", exp.TableAlias(this=exp.to_identifier(table.this.name)))
            table.set("this", exp.to_identifier(name))
    for node in list(copy.find_all(exp.Column, exp.Parameter)):
        if isinstance(node, exp.Parameter):
            _replace(node, exp.Cast(this=exp.Null(), to=_parameter_type(parameters.get(node.name))))
        elif isinstance(node.parent, _OPERATORS) and not isinstance(node.parent, exp.Dot) and not node.is_star:
            _replace(node, exp.Paren(this=node.copy()))  # it stays when an alias is swapped for its expression
    try:
        qualify(copy, dialect="bigquery", schema=schema, validate_qualify_columns=False)
        annotate_types(copy, schema, _RULES, dialect="bigquery")
    except SqlglotError:
        return  # DuckDB names the mistake, or else what needs a type is refused
    untyped = dict(enumerate(nodes))
    for node in copy.walk():
        if node.type and (original := untyped.pop(node.meta.get("number", -1), None)):
            original.type = node.type


def _replace(node: exp.Expr, stand_in: exp.Expr) -> None:
    stand_in.meta["number"] = node.meta["number"]
    node.replace(stand_in)


def _parameter_type(value: Any) -> exp.DataType:
    if isinstance(value, list | tuple):
        return exp.DataType(this=Type.ARRAY, expressions=[_parameter_type(value[0] if value else "")], nested=True)
    return exp.DataType(this=_OF_VALUE.get(type(value), Type.BIGINT if value is None else Type.UNKNOWN))


def _numeric_rule(kind: type[exp.Expr], *, gives_float: bool = False) -> dict[str, Any]:
    """sqlglot's own rule, unless all operands are numbers."""
    usual = BigQuery.EXPRESSION_METADATA.get(kind, {})

    def annotator(self: Any, node: exp.Expr) -> None:
        operands = alternatives(node)
        common = common_type(*operands) if operands else Type.UNKNOWN
        if common is Type.UNKNOWN:
            usual["annotator"](self, node) if "annotator" in usual else self._set_type(node, usual.get("returns"))
        elif isinstance(node, exp.Array):
            self._set_type(node, exp.DataType(this=Type.ARRAY, expressions=[exp.DataType(this=common)], nested=True))
        else:
            self._set_type(node, Type.DOUBLE if gives_float and common is Type.BIGINT else common)

    return {"annotator": annotator}


_RULES: dict[Any, dict[str, Any]] = {
    **BigQuery.EXPRESSION_METADATA,
    **{
        kind: _numeric_rule(kind)
        for kind in (
            *(exp.Add, exp.Sub, exp.Mul, exp.Mod, exp.IntDiv, exp.SafeAdd, exp.SafeSubtract, exp.SafeMultiply),
            *(exp.Array, exp.Case, exp.If, exp.Coalesce, exp.Greatest, exp.Least, exp.Nullif, exp.Lag, exp.Lead),
            exp.Sum,
        )
    },
    **{kind: _numeric_rule(kind, gives_float=True) for kind in (exp.Div, exp.SafeDivide, exp.Pow)},
}
