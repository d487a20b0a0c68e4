"""Runs a SELECT on ZetaSQL's reference evaluator: Google's semantics, with no DuckDB or sqlglot in between."""

import json
import re
from datetime import date, datetime
from decimal import Decimal

import sqlglot
from sqlglot import TokenType
from zetasql import types
from zetasql.api import TableBuilder, create_table_content
from zetasql.core.local_service import ZetaSqlLocalService

from aws_pricing_to_bq.warehouse.dialect import qualified, with_parameters_as
from aws_pricing_to_bq.warehouse.schema import TableFunction, View
from tests.support.zetasql import catalog, language, type_named


def evaluate(sql, tables=None):
    """The rows as JSON gives them. `tables` has the columns and rows of each bare name."""
    declared, content, typed = [], {}, []
    for name, (columns, rows) in (tables or {}).items():
        table = TableBuilder(f"text_{name}")
        for column in columns:
            table.add_column(column.name, type_named("STRING"))
        declared.append(table.build())
        content[f"text_{name}"] = create_table_content(
            [[_text(row[column.name], column.type) for column in columns] for row in rows]
        )
        casts = (
            f"{'PARSE_JSON(`{0}`)' if c.type == 'JSON' else 'CAST(`{0}` AS {1})'} AS `{{0}}`".format(c.name, c.type)
            for c in columns
        )
        typed.append(f"{name} AS (SELECT {', '.join(casts)} FROM text_{name})")
    reply = ZetaSqlLocalService.get_instance().evaluate_query(
        sql=f"{'WITH ' + ', '.join(typed) if typed else ''} SELECT TO_JSON_STRING(_row) FROM ({sql}\n) AS _row",
        simple_catalog=catalog(table=declared),
        options=types.AnalyzerOptions(language_options=language(), default_timezone="UTC"),
        table_content=content,
    )
    found = reply.content.table_data if reply.content else None
    return [json.loads(row.cell[0].string_value, parse_float=Decimal) for row in (found.row if found else ())]


def evaluate_on(product, definitions, sql, parameters):
    """On the rows that the product holds. The evaluator takes no views, functions or parameters of ours."""
    derived = {each.name: each for each in definitions if isinstance(each, View | TableFunction)}
    sql = _written_out(with_parameters_as(sql, {name: literal(v) for name, v in parameters.items()}), derived)
    names = set()
    qualified(sql, lambda name: names.add(name) or name)
    tables = {each.name: getattr(each, "table", each) for each in definitions if each.name in names}
    rows = {name: list(product.warehouse.query(f"SELECT * FROM {name}")) for name in tables}
    return evaluate(sql, {name: (table.columns, rows[name]) for name, table in tables.items()})


def literal(value):
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    prefix = {datetime: "TIMESTAMP", date: "DATE", Decimal: "BIGNUMERIC"}.get(type(value))
    return f"{prefix} '{value}'" if prefix else json.dumps(value)


def comparable(value):
    """A value of DuckDB's, or of the evaluator's JSON, in one form."""
    if isinstance(value, dict):
        return {name: comparable(each) for name, each in sorted(value.items())}
    if isinstance(value, list | tuple):
        return list(map(comparable, value))
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z?", value):
        value = datetime.fromisoformat(value)
    if isinstance(value, date):
        return value.isoformat()
    # The JSON has a number in quotes where a float could not hold it.
    if type(value) in (int, float, Decimal) or (isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value)):
        whole, _, fraction = f"{Decimal(str(value)):f}".partition(".")
        return f"{whole}.{fraction}".rstrip("0").rstrip(".").replace("-0", "0", not Decimal(str(value)))
    return value


def _text(value, type_):
    if value is None:
        return None
    return json.dumps(value) if type_ == "JSON" else f"{value:f}" if isinstance(value, Decimal) else str(value)


def _written_out(sql, derived):
    tokens = sqlglot.tokenize(sql, "bigquery")
    for at, token in enumerate(tokens):
        if not (
            definition := token.token_type is TokenType.VAR and tokens[at - 1].text != "AS" and derived.get(token.text)
        ):
            continue
        body, end = definition.sql, token.end
        if isinstance(definition, TableFunction):
            arguments, depth, start = [], 0, tokens[at + 1].end + 1
            for each in tokens[at + 1 :]:
                depth += (each.token_type is TokenType.L_PAREN) - (each.token_type is TokenType.R_PAREN)
                if depth == 0 or (depth == 1 and each.token_type is TokenType.COMMA):
                    arguments.append(sql[start : each.start])
                    start, end = each.end + 1, each.end
                if depth == 0:
                    break
            pairs = zip(definition.parameters, arguments, strict=True)
            body = with_parameters_as(body, {p.name: f"CAST({text} AS {p.type})" for p, text in pairs})
        return _written_out(f"{sql[: token.start]}({body}){sql[end + 1 :]}", derived)
    return sql
