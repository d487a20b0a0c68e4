"""Casts, also those that CONCAT makes."""

import re

from sqlglot import exp

from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import (
    DECIMALS,
    Type,
    type_of,
)
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import (
    call,
    known_type,
    refuse,
)

_READABLE = {
    Type.BIGINT: r"\s*[+-]?(\d+|0[xX][0-9a-fA-F]+)\s*",
    Type.BOOLEAN: r"(?i)true|false",
    Type.DATE: r"\d{4}-\d\d?-\d\d?",
    **dict.fromkeys((*DECIMALS, Type.DOUBLE), "[^_]*"),
}
_TEXT_OF = {
    **dict.fromkeys(DECIMALS, "google_decimal_text"),
    **dict.fromkeys((Type.TIMESTAMP, Type.TIMESTAMPTZ, Type.TIME), "google_time_text"),
    Type.DOUBLE: "google_float_text",
    Type.BINARY: "decode",
}


def rewritten(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Cast() if node.args.get("format"):
            refuse("CAST with FORMAT", "use FORMAT_DATE or PARSE_DATE")
        case exp.Cast() if node.to.this in exp.DataType.TEXT_TYPES:
            return _as_text(node.this) if known_type(node.this) in _TEXT_OF else None
        case exp.Cast():
            if is_integer := node.to.this in exp.DataType.INTEGER_TYPES:
                node.set("to", exp.DataType(this=Type.BIGINT))
            source = known_type(node.this) if is_integer or node.to.this is Type.BOOLEAN else type_of(node.this)
            if source is Type.TEXT and (pattern := _READABLE.get(node.to.this)):
                if not (node.this.is_string and re.fullmatch(pattern, node.this.name)):
                    node.set("this", call("google_castable", node.this, exp.convert(pattern)))
            elif source is Type.DOUBLE and is_integer:
                node.set("this", call("round", node.this))
        case exp.Concat() | exp.DPipe() if type_of(node) is not Type.BINARY:
            for part in list(node.iter_expressions()):
                if type_of(part) in _TEXT_OF and type_of(part) is not Type.BINARY:
                    part.replace(_as_text(part.copy()))
    return None


def _as_text(value: exp.Expr) -> exp.Expr:
    return call(_TEXT_OF[type_of(value)], value)
