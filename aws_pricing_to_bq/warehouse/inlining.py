"""Writes out the views that our own SQL names, and puts a filter at each table beneath them.

BigQuery skips blocks only for a filter at the table's own reference, not for one that has to pass through a join.
The statement then also runs on a warehouse whose views are those of an earlier release.
"""

import re
from collections.abc import Mapping

from aws_pricing_to_bq.warehouse.dialect import with_parameters_as
from aws_pricing_to_bq.warehouse.schema import TableFunction, View

_SOURCE = re.compile(r"(?<!DELETE )\b(FROM|JOIN) (\w+)(?:\(((?:[^()]|\([^()]*\))*)\))?( AS \w+)?")


def inlined(sql: str, views: Mapping[str, View | TableFunction], filters: Mapping[str, str], inside: str = "") -> str:
    """`filters` has conditions by table, or by `view.table` for a table that one view reads in a way of its own."""

    def written_out(match: re.Match[str]) -> str:
        keyword, name, arguments, alias = match.groups()
        if view := views.get(name):
            values = {}
            if isinstance(view, TableFunction):
                values = {p.name: text.strip() for p, text in zip(view.parameters, arguments.split(","), strict=True)}
            rows = inlined(with_parameters_as(view.sql, values), views, filters, name)
        elif (condition := filters.get(f"{inside}.{name}", filters.get(name, "TRUE"))) != "TRUE":
            rows = f"SELECT * FROM {name} WHERE {condition}"
        else:
            return match[0]
        return f"{keyword} ({rows}){alias or f' AS {name}'}"

    return _SOURCE.sub(written_out, sql)
