"""Functions of dates and times."""

import re

from sqlglot import exp

from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import (
    Type,
    type_of,
)
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import (
    call,
    cast,
    refuse,
)

_WEEKDAYS = ("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY")
_SAME_FORMAT_ELEMENTS = set("aAbBdfGHIjmMpSuUVwWyY%")


def rewritten(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Extract():
            return _date_part(node)
        case exp.DateDiff() if Type.TIMESTAMPTZ in (type_of(node.this), type_of(node.expression)):
            return call("date_sub", exp.convert(node.text("unit")), node.expression, node.this)  # whole units alone
        case exp.DateFromUnixDate():
            return cast(node, Type.DATE)
        case exp.UnixToTime() | exp.StrToTime() if not node.args.get("zone"):
            return cast(node, Type.TIMESTAMPTZ)
        case exp.UnixSeconds():
            return cast(call("floor", call("epoch", node.this)), Type.BIGINT)
        case exp.TimeToStr():
            written = node.args["format"]
            if not written.is_string or not set(re.findall(r"%(-?.)", written.name)) <= _SAME_FORMAT_ELEMENTS:
                refuse("this date format", "write it out with %Y, %m, %d, %H, %M, %S, %b or %a")
            if zone := node.args.get("zone"):
                return call("strftime", call("timezone", zone, cast(node.this.this, Type.TIMESTAMPTZ)), written)
    return None


def _date_part(node: exp.Expr) -> exp.Expr | None:
    part, moment = node.this, node.expression
    if isinstance(part, exp.WeekStart):
        return call("google_week", moment, exp.convert(_WEEKDAYS.index(part.name.upper())))
    match part.name.upper():
        case "WEEK":
            return call("google_week", moment, exp.convert(0))
        case "DAYOFWEEK":
            return exp.paren(exp.Add(this=call("dayofweek", moment), expression=exp.convert(1)))
        case "MILLISECOND" | "MICROSECOND" as unit:
            per_second = exp.convert(1_000 if unit == "MILLISECOND" else 1_000_000)
            return exp.paren(exp.Mod(this=call(unit, moment), expression=per_second))
        case "DATE" | "TIME" as kind:
            return cast(moment, Type.DATE if kind == "DATE" else Type.TIME)
    return call("date_part", exp.convert(part.name.upper().replace("ISOWEEK", "WEEK")), moment)
