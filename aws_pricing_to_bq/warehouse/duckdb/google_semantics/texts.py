"""Functions of text."""

import re
from functools import reduce

from sqlglot import exp

from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import (
    DECIMALS,
    Type,
    type_of,
)
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import (
    call,
    cast,
    function_name,
    known_type,
    null_if_any_is,
    refuse,
)

_WHITESPACE = "".join(
    letter for letter in map(chr, range(0x3001)) if letter.isspace() and not "\x1c" <= letter <= "\x1f"
)


def rewritten(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Substring() if type_of(node.this) is not Type.BINARY:
            return call(
                "google_substring", node.this, node.args["start"], node.args.get("length") or exp.convert(2**31)
            )
        case exp.Left() | exp.Right():
            node.set("expression", call("google_length", node.expression))
        case exp.Like():
            return _like(node)
        case exp.Trim() if not node.expression:
            node.set("expression", exp.convert(_WHITESPACE))
        case exp.Split() if not node.expression.is_string:
            return null_if_any_is(node, node.expression)
        case exp.StrPosition() if (start := node.args.get("position")) and not (start.is_int and start.to_py() > 0):
            refuse("INSTR from a position that is not a positive number", "use SUBSTR and STRPOS")
        case exp.RegexpExtract() | exp.RegexpExtractAll() if not isinstance(
            node.expression, exp.Literal | exp.RawString
        ):
            refuse(f"{function_name(node)} with a computed pattern", "write the pattern out")
        case exp.Format():
            return _format(node)
    return None


def _format(node: exp.Expr) -> exp.Expr:
    """DuckDB's printf would make a float of a decimal, and takes `,` for the `'` that groups thousands."""
    pieces = re.split(r"(%[^a-zA-Z%]*[a-zA-Z%])", node.this.name)
    if not node.this.is_string or sum(each != "%%" for each in pieces[1::2]) != len(node.expressions):
        refuse("this FORMAT", "write the format out, with one argument for each %")
    values, parts = iter(node.expressions), []
    for at, piece in enumerate(pieces):
        if at % 2 == 0 or piece == "%%":
            parts.append(exp.convert(piece.replace("%%", "%")))
        elif known_type(value := next(values)) not in DECIMALS:
            parts.append(call("printf", exp.convert(piece.replace("'", ",")), value))
        elif fixed := re.fullmatch(r"%('?)([1-9]\d*)?(?:\.(1[0-8]|\d))?f", piece):
            rounded = exp.Cast(this=value, to=exp.DataType.build(f"DECIMAL(38, {fixed[3] or 6})", dialect="duckdb"))
            text = call("google_grouped" if fixed[1] else "trim", cast(rounded, Type.TEXT))
            parts.append(call("printf", exp.convert(f"%{fixed[2] or ''}s"), text))
        else:
            refuse(f"FORMAT's {piece} of a decimal", "use %.2f, or CAST it to STRING")
    return exp.paren(reduce(lambda a, b: exp.DPipe(this=a, expression=b), parts), copy=False)


def _like(node: exp.Expr) -> exp.Expr | None:
    def escaped(pattern: exp.Expr) -> exp.Expr:
        return call("like_escape", node.this.copy(), pattern, exp.convert("\\"))

    if isinstance(node.expression, exp.Any | exp.All):
        listed = node.expression.this.unnest()
        if isinstance(listed, exp.Query | exp.Unnest):
            refuse("LIKE ANY over a query or an array", "list the patterns")
        tests = list(map(escaped, listed.expressions if isinstance(listed, exp.Tuple) else [listed]))
    else:
        tests = [escaped(node.expression)]
    tests = [exp.not_(each) if node.args.get("negate") else each for each in tests]
    return exp.paren((exp.or_ if isinstance(node.expression, exp.Any) else exp.and_)(*tests))
