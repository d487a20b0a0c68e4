"""Arrays and JSON."""

from sqlglot import exp

from aws_pricing_to_bq.warehouse.duckdb.google_semantics.expression_types import DECIMALS, Type, type_of
from aws_pricing_to_bq.warehouse.duckdb.google_semantics.nodes import call, cast, null_if_any_is, refuse


def rewritten(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Bracket() if len(node.expressions) == 1 and (
            node.args.get("offset") is not None or type_of(node.this) is Type.ARRAY
        ):
            position = exp.Add(
                this=exp.paren(node.expressions[0]), expression=exp.convert(1 - (node.args.get("offset") or 0))
            )
            return call("google_element", node.this, position, exp.convert(bool(node.args.get("safe"))))
        case exp.Bracket() if type_of(node.this) is Type.JSON:
            return call("json_extract", node.this, *node.expressions)
        case exp.ArrayAgg() | exp.GroupConcat() | exp.IgnoreNulls() if not isinstance(node.parent, exp.IgnoreNulls):
            return _limited_aggregate(node)
        case exp.ArrayFirst() | exp.ArrayLast():
            end = exp.convert(1) if isinstance(node, exp.ArrayFirst) else call("len", node.this.copy())
            return call("google_element", node.this, end, exp.false())
        case exp.ArraySlice():
            return call("google_slice", node.this, node.args["start"], node.args["end"])
        case exp.ArrayConcat():
            return null_if_any_is(node, *node.iter_expressions())
        case exp.JSONExtractScalar() if type_of(node.this) is Type.TEXT:
            return exp.Try(this=node)  # text that is no JSON has no value
        case exp.JSONExtract() if type_of(node.this) is Type.TEXT:
            return cast(exp.Try(this=node), Type.TEXT)
        case exp.JSONFormat() if not node.args.get("to_json"):
            if node.this.type and any(
                each.this in (*DECIMALS, Type.DOUBLE, Type.TIMESTAMPTZ)
                for each in node.this.type.find_all(exp.DataType)
            ):
                refuse("TO_JSON_STRING of a fraction or a timestamp", "CAST it to STRING first")
            return exp.Coalesce(this=node, expressions=[exp.convert("null")])
        case exp.JSONType():
            refuse("JSON_TYPE", "test the result of JSON_VALUE or JSON_QUERY")
    return None


def _limited_aggregate(node: exp.Expr) -> exp.Expr | None:
    """DuckDB takes no LIMIT inside an aggregate."""
    aggregate = node.this if isinstance(node, exp.IgnoreNulls) else node
    if not isinstance(limit := aggregate.args.get("this"), exp.Limit):
        return None
    aggregate.set("this", limit.this)
    if isinstance(node, exp.GroupConcat):
        texts = call("list_slice", exp.IgnoreNulls(this=exp.ArrayAgg(this=node.this)), exp.convert(1), limit.expression)
        return call("array_to_string", texts, node.args.get("separator") or exp.convert(","))
    return call("list_slice", node, exp.convert(1), limit.expression)
