"""Makes GoogleSQL with bare table names fit each engine."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from aws_pricing_to_bq.errors import UsageError, WarehouseError

# Left alone, sqlglot gives these five and three decimals.
_DECIMALS = {exp.DataType.Type.BIGDECIMAL: "DECIMAL(38, 18)", exp.DataType.Type.DECIMAL: "DECIMAL(38, 9)"}
_WRITES = (exp.DML, exp.DDL, exp.Into, exp.Command)


@lru_cache(maxsize=128)
def parse(sql: str) -> tuple[exp.Expr, ...]:
    try:
        statements = sqlglot.parse(sql, read="bigquery")
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        place = f"near {first.get('highlight')!r} (line {first.get('line')}, column {first.get('col')})"
        raise WarehouseError(f"not valid GoogleSQL {place}") from error
    except SqlglotError as error:
        raise WarehouseError("not valid GoogleSQL; is a quote left open?") from error
    except RecursionError:
        raise WarehouseError("the query is nested too deeply") from None
    return tuple(each for each in statements if each and not isinstance(each, exp.Semicolon))


def require_query(sql: str) -> None:
    statements = parse(sql)
    if len(statements) != 1 or not isinstance(statements[0], exp.Query) or statements[0].find(*_WRITES):
        raise UsageError("only one read-only query (SELECT or WITH) is allowed")


def as_subquery(sql: str) -> str:
    """In brackets, where a semicolon cannot stand."""
    require_query(sql)
    tokens = [token for token in sqlglot.tokenize(sql, "bigquery") if token.token_type != sqlglot.TokenType.SEMICOLON]
    return f"(\n{sql[tokens[0].start : tokens[-1].end + 1]}\n)"


def qualified(sql: str, full_name: Callable[[str], str]) -> str:
    """The same text with each bare table name replaced. Nothing else is rewritten, so BigQuery reads it as typed."""
    places = set()
    for statement in parse(sql):
        for table in statement.find_all(exp.Table):
            name = table.this.name if table.this else ""
            if name and not table.db and not is_cte(table, name):
                marked = table.this if table.this.meta else table.this.this
                places.add((marked.meta["start"], marked.meta["end"] + 1, name))
    for start, end, name in sorted(places, reverse=True):
        sql = sql[:start] + full_name(name) + sql[end:]
    return sql


def with_parameters_as(sql: str, texts: Mapping[str, str]) -> str:
    """The same text with these `@name` parameters written as SQL."""
    if not any(f"@{name}" in sql for name in texts):
        return sql
    for sign, name in reversed(list(pairwise(sqlglot.tokenize(sql, "bigquery")))):
        if sign.token_type is sqlglot.TokenType.PARAMETER and (written := sql[name.start : name.end + 1]) in texts:
            sql = sql[: sign.start] + texts[written] + sql[name.end + 1 :]
    return sql


def is_cte(table: exp.Expr, name: str) -> bool:
    node: exp.Expr | None = table
    inside = None
    while node:
        inside = node if isinstance(node, exp.CTE) else inside
        if clause := node.args.get("with_"):
            for cte in clause.expressions:
                if cte is inside and not clause.recursive:
                    break  # a CTE sees only those before it
                if cte.alias.lower() == name.lower():
                    return True
        node = node.parent
    return False


@lru_cache(maxsize=128)
def for_duckdb(sql: str) -> list[tuple[str, frozenset[str]]]:
    """Each statement in DuckDB's dialect, with the names of its parameters."""
    return [
        (generate(statement), frozenset(each.name for each in statement.find_all(exp.Parameter)))
        for statement in parse(sql)
    ]


@lru_cache
def duckdb_type(google_type: str) -> str:
    return generate(exp.DataType.build(google_type, dialect="bigquery"))


def generate(tree: exp.Expr) -> str:
    try:
        root = exp.Paren(this=tree.copy())  # so that the top node can be replaced too
        for node in reversed(list(root.walk())):
            if replacement := _as_on_bigquery(node):
                node.replace(replacement)
        sql: str = root.this.pop().sql("duckdb", copy=False, comments=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise WarehouseError(f"DuckDB cannot run this query: {error}") from error
    return sql


def _as_on_bigquery(node: exp.Expr) -> exp.Expr | None:
    """What takes the node's place where the plain translation would give another result."""
    match node:
        case exp.DataType() if node.this in _DECIMALS and not node.expressions:
            return exp.DataType.build(_DECIMALS[node.this], dialect="duckdb")
        case exp.CountIf() if not isinstance(node.this, exp.Distinct):  # NULL, not 0, where no condition is known
            return exp.Count(this=exp.case().when(node.this, "1"))
        case exp.String() if not node.args.get("zone"):  # a JSON string would keep its quotes
            is_json = exp.Anonymous(this="typeof", expressions=[node.this.copy()]).eq(exp.Literal.string("JSON"))
            unquoted = exp.Anonymous(this="json_extract_string", expressions=[node.copy(), exp.Literal.string("$")])
            return exp.case().when(is_json, unquoted).else_(node)
        case exp.DateAdd() | exp.DateSub() | exp.DateTrunc():  # a date would become a timestamp
            like = exp.cast(node.this, "DATE") if node.this.is_string else node.this.copy()
            return exp.Anonymous(this="cast_to_type", expressions=[node.copy(), like])
    return None
