"""Arithmetic, and functions of numbers."""

from decimal import Decimal

from sqlglot import exp

from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import (
    DECIMALS,
    Type,
    alternatives,
    common_type,
    type_of,
)
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import call, cast, function_name, known_type, refuse


def rewritten(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Mul() | exp.Div() | exp.SafeMultiply() | exp.SafeDivide() | exp.IntDiv():
            return _product_or_quotient(node)
        case exp.Add() | exp.Sub() | exp.SafeAdd() | exp.SafeSubtract() | exp.BitwiseLeftShift():
            return _sum(node)
        case exp.Avg() if (kind := known_type(node.this)) in DECIMALS:
            for value in node.this.expressions if isinstance(node.this, exp.Distinct) else [node.this]:
                value.replace(cast(value.copy(), Type.BIGDECIMAL))
            average = exp.AnonymousAggFunc(this="decimal_average", expressions=[node.this])
            return average if isinstance(node.parent, exp.Window) else cast(average, kind)
        case exp.Sum() | exp.Window() if type_of(node) in (Type.BIGINT, Type.DECIMAL):
            return None if isinstance(node.parent, exp.Window) else cast(node, type_of(node))
        case exp.Round() | exp.Trunc() | exp.Ceil() | exp.Floor() | exp.Sign():
            return cast(node, type_of(node)) if type_of(node) in (Type.DOUBLE, *DECIMALS) else None
        case exp.Pow() | exp.Sqrt() | exp.Ln() | exp.Log() | exp.Exp() | exp.PercentileCont():
            if any(type_of(operand) in DECIMALS for operand in alternatives(node)):
                refuse(f"{function_name(node)} of a decimal", "cast it to FLOAT64")
            return call("google_finite", node) if isinstance(node, exp.Pow | exp.Exp) else None
        case exp.Literal() if node.is_number and "e" in node.name.lower():  # beside a decimal, or it would be a float
            return exp.Literal.number(f"{Decimal(node.name) + Decimal('0.0'):f}")
        case exp.IeeeDivide():
            return call("google_ieee_divide", node.this, node.expression)
        case exp.SafeFunc():
            return exp.Try(this=node.this)
        case exp.ApproxQuantiles():
            refuse("APPROX_QUANTILES", "use PERCENTILE_DISC")
    return None


def _product_or_quotient(node: exp.Expr) -> exp.Expr | None:
    a, b = node.this, node.expression
    kinds, result = {known_type(a), known_type(b)}, common_type(a, b)
    if result is Type.UNKNOWN:
        return None  # an interval, or a mistake that DuckDB will name
    product: exp.Expr
    if isinstance(node, exp.Mul | exp.SafeMultiply):
        if result in DECIMALS and Type.BIGINT not in kinds:
            product = cast(call("google_multiply", a, b), result)
        else:
            product = exp.paren(exp.Mul(this=_widened(a, result), expression=_widened(b, result)), copy=False)
        if isinstance(node, exp.SafeMultiply):
            return exp.Try(this=product)
        return call("google_finite", product) if result is Type.DOUBLE else product
    b = exp.Nullif(this=b, expression=exp.Literal.number(0)) if isinstance(node, exp.SafeDivide) else b
    if result in DECIMALS and isinstance(node, exp.IntDiv):
        return cast(call("trunc", call("google_divide", a, b, exp.false())), result)
    if result in DECIMALS:  # a NUMERIC is rounded by its cast, and must not be rounded twice
        return cast(call("google_divide", a, b, exp.convert(result is Type.BIGDECIMAL)), result)
    if isinstance(node, exp.IntDiv):
        return None
    return exp.paren(exp.Div(this=cast(a, Type.DOUBLE), expression=cast(b, Type.DOUBLE)), copy=False)


def _sum(node: exp.Expr) -> exp.Expr | None:
    a, b = node.this, node.expression
    if type_of(a) is type_of(b) and type_of(a) in (Type.DATE, Type.TIMESTAMP, Type.TIMESTAMPTZ):
        refuse("the difference of two dates", "use DATE_DIFF or TIMESTAMP_DIFF")
    if {type_of(a), type_of(b)} == {Type.DATE, Type.BIGINT}:
        a, b = (each if type_of(each) is Type.DATE else cast(each, Type.INT) for each in (a, b))
    elif (result := common_type(a, b)) is not Type.UNKNOWN:
        a, b = _widened(a, result), _widened(b, result)
    if isinstance(node, exp.SafeAdd | exp.SafeSubtract):
        return exp.Try(this=(exp.Add if isinstance(node, exp.SafeAdd) else exp.Sub)(this=a, expression=b))
    return type(node)(this=a, expression=b)


def _widened(operand: exp.Expr, result: Type) -> exp.Expr:
    """DuckDB has integers of 32 bits. One beside a decimal stays as it is, which adds no scale to a product."""
    return operand if result in DECIMALS and type_of(operand) is Type.BIGINT else cast(operand, result)
