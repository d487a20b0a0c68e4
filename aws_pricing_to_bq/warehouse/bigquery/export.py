"""Exports from BigQuery by a query and a free extract job. EXPORT DATA would refuse wildcard tables."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from aws_pricing_to_bq.warehouse.bigquery.jobs import Jobs
from aws_pricing_to_bq.warehouse.dialect import as_subquery
from aws_pricing_to_bq.warehouse.export import SHARD_PREFIX, SHARD_SUFFIX, Exported, Field, require_distinct

_STANDARD_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}
# Parquet gets these in no form, or in none that PostgreSQL reads.
_AS_TEXT = {
    "JSON": "IF({0} IS NULL, NULL, TO_JSON_STRING({0}))",
    "GEOGRAPHY": "ST_ASTEXT({0})",
    "INTERVAL": "CAST({0} AS STRING)",
    "RANGE": "CAST({0} AS STRING)",
}


def export(jobs: Jobs, read: Callable[[str], Any], query: str, folder_uri: str) -> Exported:
    """`read` runs a query, and returns its finished job."""
    columns = tuple(map(_field, jobs.schema(query)))
    require_distinct([column.name for column in columns])
    replaced = [
        f"{text} AS {_quoted(column.name)}"
        for column in columns
        if (text := _exportable(column, f"_row.{_quoted(column.name)}"))
    ]
    job = read(f"SELECT * REPLACE ({', '.join(replaced)}) FROM {as_subquery(query)} AS _row" if replaced else query)
    if rows := job.result(max_results=0, retry=jobs.retry, job_retry=None).total_rows:
        jobs.extract(job.destination, f"{folder_uri}/{SHARD_PREFIX}*{SHARD_SUFFIX}")
    return Exported(columns, rows)


def _field(field: Any) -> Field:
    one = Field(field.name, _STANDARD_NAMES.get(field.field_type, field.field_type), tuple(map(_field, field.fields)))
    return Field(field.name, "ARRAY", (one,)) if field.mode == "REPEATED" else one


def _exportable(field: Field, value: str) -> str | None:
    """An expression to export in the value's place, if it needs one."""
    if field.type == "ARRAY":
        item = _exportable(field.parts[0], "_item")
        return item and f"ARRAY(SELECT {item} FROM UNNEST({value}) AS _item WITH OFFSET AS _at ORDER BY _at)"
    if field.type == "STRUCT":
        members = {_quoted(part.name): _exportable(part, f"{value}.{_quoted(part.name)}") for part in field.parts}
        listed = ", ".join(f"{text or f'{value}.{name}'} AS {name}" for name, text in members.items())
        return f"IF({value} IS NULL, NULL, STRUCT({listed}))" if any(members.values()) else None
    return _AS_TEXT[field.type].format(value) if field.type in _AS_TEXT else None


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("bigquery")
