"""Translates a user's query so that DuckDB gives BigQuery's values, and refuses what it cannot make equal.

Our own SQL avoids these differences, and skips this step. tests/expressions.sql has an example of each.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from itertools import count
from typing import Any, NoReturn

from sqlglot import exp

from aws_pricing_to_bq.errors import WarehouseError
from aws_pricing_to_bq.warehouse.dialect import generate, parse
from aws_pricing_to_bq.warehouse.expression_types import (
    DECIMALS,
    ColumnsOf,
    Type,
    alternatives,
    annotate,
    common_type,
    is_float_literal,
    type_of,
)
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

_WHITESPACE = "".join(
    letter for letter in map(chr, range(0x3001)) if letter.isspace() and not "\x1c" <= letter <= "\x1f"
)
_WEEKDAYS = ("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY")
_SAME_FORMAT_ELEMENTS = set("aAbBdfGHIjmMpSuUVwWyY%")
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


def translate(sql: str, columns_of: ColumnsOf, parameters: Mapping[str, Any]) -> list[str]:
    """The statements that prepare a connection, and last the query."""
    query = parse(sql)[0].copy()
    _name_columns(query)
    annotate(query, columns_of, parameters)
    root = exp.Paren(this=query)  # so that the top node can be replaced too
    # Decided before anything moves, since a literal's type depends on its neighbours.
    floats = {id(node) for node in query.find_all(exp.Literal) if _stays_float(node)}
    for node in reversed(list(query.walk())):
        parent, place, index = node.parent, node.arg_key, node.index
        replacement = _cast(node, Type.DOUBLE) if id(node) in floats else _as_on_bigquery(node)
        if replacement and parent and place:
            replacement.type = node.type
            parent.set(place, replacement, index)
    statement = generate(root.this)
    return ["SET ieee_floating_point_ops = false", *_macros(statement), statement]


def _macros(statement: str) -> list[str]:
    needed: list[str] = []
    for macro in reversed(SQL("google_macros").split(";\n")):  # each calls only those above it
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
    return _number(node) or _conversion(node) or _text(node) or _date(node) or _nested(node)


def _number(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Mul() | exp.Div() | exp.SafeMultiply() | exp.SafeDivide() | exp.IntDiv():
            return _product_or_quotient(node)
        case exp.Add() | exp.Sub() | exp.SafeAdd() | exp.SafeSubtract() | exp.BitwiseLeftShift():
            return _sum(node)
        case exp.Avg() if (kind := _known_type(node.this)) in DECIMALS:
            for value in node.this.expressions if isinstance(node.this, exp.Distinct) else [node.this]:
                value.replace(_cast(value.copy(), Type.BIGDECIMAL))
            average = exp.AnonymousAggFunc(this="decimal_average", expressions=[node.this])
            return average if isinstance(node.parent, exp.Window) else _cast(average, kind)
        case exp.Sum() | exp.Window() if type_of(node) in (Type.BIGINT, Type.DECIMAL):
            return None if isinstance(node.parent, exp.Window) else _cast(node, type_of(node))
        case exp.Round() | exp.Trunc() | exp.Ceil() | exp.Floor() | exp.Sign():
            return _cast(node, type_of(node)) if type_of(node) in (Type.DOUBLE, *DECIMALS) else None
        case exp.Pow() | exp.Sqrt() | exp.Ln() | exp.Log() | exp.Exp() | exp.PercentileCont():
            if any(type_of(operand) in DECIMALS for operand in alternatives(node)):
                _refuse(f"{_name(node)} of a decimal", "cast it to FLOAT64")
            return _call("google_finite", node) if isinstance(node, exp.Pow | exp.Exp) else None
        case exp.Literal() if node.is_number and "e" in node.name.lower():  # beside a decimal, or it would be a float
            return exp.Literal.number(f"{Decimal(node.name) + Decimal('0.0'):f}")
        case exp.IeeeDivide():
            return _call("google_ieee_divide", node.this, node.expression)
        case exp.SafeFunc():
            return exp.Try(this=node.this)
        case exp.ApproxQuantiles():
            _refuse("APPROX_QUANTILES", "use PERCENTILE_DISC")
    return None


def _product_or_quotient(node: exp.Expr) -> exp.Expr | None:
    a, b = node.this, node.expression
    kinds, result = {_known_type(a), _known_type(b)}, common_type(a, b)
    if result is Type.UNKNOWN:
        return None  # an interval, or a mistake that DuckDB will name
    product: exp.Expr
    if isinstance(node, exp.Mul | exp.SafeMultiply):
        if result in DECIMALS and Type.BIGINT not in kinds:
            product = _cast(_call("google_multiply", a, b), result)
        else:
            product = exp.paren(exp.Mul(this=_widened(a, result), expression=_widened(b, result)), copy=False)
        if isinstance(node, exp.SafeMultiply):
            return exp.Try(this=product)
        return _call("google_finite", product) if result is Type.DOUBLE else product
    b = exp.Nullif(this=b, expression=exp.Literal.number(0)) if isinstance(node, exp.SafeDivide) else b
    if result in DECIMALS and isinstance(node, exp.IntDiv):
        return _cast(_call("trunc", _call("google_divide", a, b, exp.false())), result)
    if result in DECIMALS:  # a NUMERIC is rounded by its cast, and must not be rounded twice
        return _cast(_call("google_divide", a, b, exp.convert(result is Type.BIGDECIMAL)), result)
    if isinstance(node, exp.IntDiv):
        return None
    return exp.paren(exp.Div(this=_cast(a, Type.DOUBLE), expression=_cast(b, Type.DOUBLE)), copy=False)


def _sum(node: exp.Expr) -> exp.Expr | None:
    a, b = node.this, node.expression
    if type_of(a) is type_of(b) and type_of(a) in (Type.DATE, Type.TIMESTAMP, Type.TIMESTAMPTZ):
        _refuse("the difference of two dates", "use DATE_DIFF or TIMESTAMP_DIFF")
    if {type_of(a), type_of(b)} == {Type.DATE, Type.BIGINT}:
        a, b = (each if type_of(each) is Type.DATE else _cast(each, Type.INT) for each in (a, b))
    elif (result := common_type(a, b)) is not Type.UNKNOWN:
        a, b = _widened(a, result), _widened(b, result)
    if isinstance(node, exp.SafeAdd | exp.SafeSubtract):
        return exp.Try(this=(exp.Add if isinstance(node, exp.SafeAdd) else exp.Sub)(this=a, expression=b))
    return type(node)(this=a, expression=b)


def _widened(operand: exp.Expr, result: Type) -> exp.Expr:
    """DuckDB has integers of 32 bits. One beside a decimal stays as it is, which adds no scale to a product."""
    return operand if result in DECIMALS and type_of(operand) is Type.BIGINT else _cast(operand, result)


def _conversion(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Cast() if node.args.get("format"):
            _refuse("CAST with FORMAT", "use FORMAT_DATE or PARSE_DATE")
        case exp.Cast() if node.to.this in exp.DataType.TEXT_TYPES:
            return _as_text(node.this) if _known_type(node.this) in _TEXT_OF else None
        case exp.Cast():
            if is_integer := node.to.this in exp.DataType.INTEGER_TYPES:
                node.set("to", exp.DataType(this=Type.BIGINT))
            source = _known_type(node.this) if is_integer or node.to.this is Type.BOOLEAN else type_of(node.this)
            if source is Type.TEXT and (pattern := _READABLE.get(node.to.this)):
                if not (node.this.is_string and re.fullmatch(pattern, node.this.name)):
                    node.set("this", _call("google_castable", node.this, exp.convert(pattern)))
            elif source is Type.DOUBLE and is_integer:
                node.set("this", _call("round", node.this))
        case exp.Concat() | exp.DPipe() if type_of(node) is not Type.BINARY:
            for part in list(node.iter_expressions()):
                if type_of(part) in _TEXT_OF and type_of(part) is not Type.BINARY:
                    part.replace(_as_text(part.copy()))
    return None


def _as_text(value: exp.Expr) -> exp.Expr:
    return _call(_TEXT_OF[type_of(value)], value)


def _text(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Substring() if type_of(node.this) is not Type.BINARY:
            return _call(
                "google_substring", node.this, node.args["start"], node.args.get("length") or exp.convert(2**31)
            )
        case exp.Left() | exp.Right():
            node.set("expression", _call("google_length", node.expression))
        case exp.Like():
            return _like(node)
        case exp.Trim() if not node.expression:
            node.set("expression", exp.convert(_WHITESPACE))
        case exp.Split() if not node.expression.is_string:
            return _null_if_any_is(node, node.expression)
        case exp.StrPosition() if (start := node.args.get("position")) and not (start.is_int and start.to_py() > 0):
            _refuse("INSTR from a position that is not a positive number", "use SUBSTR and STRPOS")
        case exp.RegexpExtract() | exp.RegexpExtractAll() if not isinstance(
            node.expression, exp.Literal | exp.RawString
        ):
            _refuse(f"{_name(node)} with a computed pattern", "write the pattern out")
        case exp.Format():
            return _format(node)
    return None


def _format(node: exp.Expr) -> exp.Expr:
    """DuckDB's printf would make a float of a decimal, and takes `,` for the `'` that groups thousands."""
    pieces = re.split(r"(%[^a-zA-Z%]*[a-zA-Z%])", node.this.name)
    if not node.this.is_string or sum(each != "%%" for each in pieces[1::2]) != len(node.expressions):
        _refuse("this FORMAT", "write the format out, with one argument for each %")
    values, parts = iter(node.expressions), []
    for at, piece in enumerate(pieces):
        if at % 2 == 0 or piece == "%%":
            parts.append(exp.convert(piece.replace("%%", "%")))
        elif _known_type(value := next(values)) not in DECIMALS:
            parts.append(_call("printf", exp.convert(piece.replace("'", ",")), value))
        elif fixed := re.fullmatch(r"%('?)([1-9]\d*)?(?:\.(1[0-8]|\d))?f", piece):
            rounded = exp.Cast(this=value, to=exp.DataType.build(f"DECIMAL(38, {fixed[3] or 6})", dialect="duckdb"))
            text = _call("google_grouped" if fixed[1] else "trim", _cast(rounded, Type.TEXT))
            parts.append(_call("printf", exp.convert(f"%{fixed[2] or ''}s"), text))
        else:
            _refuse(f"FORMAT's {piece} of a decimal", "use %.2f, or CAST it to STRING")
    return exp.paren(reduce(lambda a, b: exp.DPipe(this=a, expression=b), parts), copy=False)


def _like(node: exp.Expr) -> exp.Expr | None:
    def escaped(pattern: exp.Expr) -> exp.Expr:
        return _call("like_escape", node.this.copy(), pattern, exp.convert("\\"))

    if isinstance(node.expression, exp.Any | exp.All):
        listed = node.expression.this.unnest()
        if isinstance(listed, exp.Query | exp.Unnest):
            _refuse("LIKE ANY over a query or an array", "list the patterns")
        tests = list(map(escaped, listed.expressions if isinstance(listed, exp.Tuple) else [listed]))
    else:
        tests = [escaped(node.expression)]
    tests = [exp.not_(each) if node.args.get("negate") else each for each in tests]
    return exp.paren((exp.or_ if isinstance(node.expression, exp.Any) else exp.and_)(*tests))


def _date(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Extract():
            return _date_part(node)
        case exp.DateDiff() if Type.TIMESTAMPTZ in (type_of(node.this), type_of(node.expression)):
            return _call("date_sub", exp.convert(node.text("unit")), node.expression, node.this)  # whole units alone
        case exp.DateFromUnixDate():
            return _cast(node, Type.DATE)
        case exp.UnixToTime() | exp.StrToTime() if not node.args.get("zone"):
            return _cast(node, Type.TIMESTAMPTZ)
        case exp.UnixSeconds():
            return _cast(_call("floor", _call("epoch", node.this)), Type.BIGINT)
        case exp.TimeToStr():
            written = node.args["format"]
            if not written.is_string or not set(re.findall(r"%(-?.)", written.name)) <= _SAME_FORMAT_ELEMENTS:
                _refuse("this date format", "write it out with %Y, %m, %d, %H, %M, %S, %b or %a")
            if zone := node.args.get("zone"):
                return _call("strftime", _call("timezone", zone, _cast(node.this.this, Type.TIMESTAMPTZ)), written)
    return None


def _date_part(node: exp.Expr) -> exp.Expr | None:
    part, moment = node.this, node.expression
    if isinstance(part, exp.WeekStart):
        return _call("google_week", moment, exp.convert(_WEEKDAYS.index(part.name.upper())))
    match part.name.upper():
        case "WEEK":
            return _call("google_week", moment, exp.convert(0))
        case "DAYOFWEEK":
            return exp.paren(exp.Add(this=_call("dayofweek", moment), expression=exp.convert(1)))
        case "MILLISECOND" | "MICROSECOND" as unit:
            per_second = exp.convert(1_000 if unit == "MILLISECOND" else 1_000_000)
            return exp.paren(exp.Mod(this=_call(unit, moment), expression=per_second))
        case "DATE" | "TIME" as kind:
            return _cast(moment, Type.DATE if kind == "DATE" else Type.TIME)
    return _call("date_part", exp.convert(part.name.upper().replace("ISOWEEK", "WEEK")), moment)


def _nested(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Bracket() if len(node.expressions) == 1 and (
            node.args.get("offset") is not None or type_of(node.this) is Type.ARRAY
        ):
            position = exp.Add(
                this=exp.paren(node.expressions[0]), expression=exp.convert(1 - (node.args.get("offset") or 0))
            )
            return _call("google_element", node.this, position, exp.convert(bool(node.args.get("safe"))))
        case exp.Bracket() if type_of(node.this) is Type.JSON:
            return _call("json_extract", node.this, *node.expressions)
        case exp.ArrayAgg() | exp.GroupConcat() | exp.IgnoreNulls() if not isinstance(node.parent, exp.IgnoreNulls):
            return _limited_aggregate(node)
        case exp.ArrayFirst() | exp.ArrayLast():
            end = exp.convert(1) if isinstance(node, exp.ArrayFirst) else _call("len", node.this.copy())
            return _call("google_element", node.this, end, exp.false())
        case exp.ArraySlice():
            return _call("google_slice", node.this, node.args["start"], node.args["end"])
        case exp.ArrayConcat():
            return _null_if_any_is(node, *node.iter_expressions())
        case exp.JSONExtractScalar() if type_of(node.this) is Type.TEXT:
            return exp.Try(this=node)  # text that is no JSON has no value
        case exp.JSONExtract() if type_of(node.this) is Type.TEXT:
            return _cast(exp.Try(this=node), Type.TEXT)
        case exp.JSONFormat() if not node.args.get("to_json"):
            if node.this.type and any(
                each.this in (*DECIMALS, Type.DOUBLE, Type.TIMESTAMPTZ)
                for each in node.this.type.find_all(exp.DataType)
            ):
                _refuse("TO_JSON_STRING of a fraction or a timestamp", "CAST it to STRING first")
            return exp.Coalesce(this=node, expressions=[exp.convert("null")])
        case exp.JSONType():
            _refuse("JSON_TYPE", "test the result of JSON_VALUE or JSON_QUERY")
    return None


def _limited_aggregate(node: exp.Expr) -> exp.Expr | None:
    """DuckDB takes no LIMIT inside an aggregate."""
    aggregate = node.this if isinstance(node, exp.IgnoreNulls) else node
    if not isinstance(limit := aggregate.args.get("this"), exp.Limit):
        return None
    aggregate.set("this", limit.this)
    if isinstance(node, exp.GroupConcat):
        texts = _call(
            "list_slice", exp.IgnoreNulls(this=exp.ArrayAgg(this=node.this)), exp.convert(1), limit.expression
        )
        return _call("array_to_string", texts, node.args.get("separator") or exp.convert(","))
    return _call("list_slice", node, exp.convert(1), limit.expression)


def _null_if_any_is(node: exp.Expr, *operands: exp.Expr) -> exp.Expr:
    return exp.case().when(exp.and_(*(exp.paren(each).is_(exp.null()).not_() for each in operands)), node)


def _known_type(node: exp.Expr) -> Type:
    if (kind := type_of(node)) is Type.UNKNOWN and not isinstance(node, exp.Null):
        raise UntypedError(f"DuckDB cannot tell the type of {node.sql('bigquery')[:80]}; CAST it to its type")
    return kind


class UntypedError(WarehouseError):
    """Most often the query has a mistake, such as a misspelt column, which the engine describes better."""


def _refuse(what: str, advice: str) -> NoReturn:
    raise WarehouseError(f"DuckDB would not give BigQuery's value for {what}; {advice}")


def _name(node: exp.Expr) -> str:
    return node.sql("bigquery").partition("(")[0]


def _call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def _cast(node: exp.Expr, kind: Type) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType(this=kind))
