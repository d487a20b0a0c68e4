"""Creates, replaces and drops BigQuery's datasets, tables, views and functions."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from google.api_core import exceptions
from google.cloud import bigquery

from aws_pricing_to_bq import gcp
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.warehouse.schema import Column, Dataset, Definition, Materialized, Table, TableFunction, View
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

if TYPE_CHECKING:
    from aws_pricing_to_bq.warehouse.bigquery.engine import BigQuery

SQL = SqlFiles(__file__)


class Tables:
    def __init__(self, engine: "BigQuery") -> None:
        self._engine, self._client, self._jobs = engine, engine.client, engine.jobs

    def missing(self, definitions: Sequence[Definition]) -> list[str]:
        present = set()
        for dataset in {self._engine.dataset_id(each.dataset) for each in definitions}:
            with self._engine.translate_errors(), suppress(exceptions.NotFound):
                present |= {table.table_id for table in self._client.list_tables(dataset, retry=self._jobs.retry)}
                present |= {each.routine_id for each in self._client.list_routines(dataset, retry=self._jobs.retry)}
        return [each.name for each in definitions if each.name not in present]

    def define(self, definitions: Sequence[Definition]) -> None:
        with self._engine.translate_errors():
            for dataset in {self._engine.dataset_id(each.dataset) for each in definitions}:
                self._define_dataset(dataset)
            for definition in definitions:
                if isinstance(definition, View | TableFunction):
                    self._jobs.query(self._derived_ddl(definition))
                else:
                    self._define_table(definition.table if isinstance(definition, Materialized) else definition)

    def drop(self, dataset: Dataset, names: Collection[str]) -> None:
        with self._engine.translate_errors():
            for name in (f"{self._engine.dataset_id(dataset)}.{name}" for name in names):
                self._client.delete_table(name, not_found_ok=True, retry=self._jobs.retry)
                self._client.delete_routine(name, not_found_ok=True, retry=self._jobs.retry)

    def generation_of(self, definition: Materialized) -> int | None:
        with self._engine.translate_errors():
            label = self._stored(definition.table).labels.get("generation")
        return int(label) if label else None

    def replace(self, definition: Materialized, generation: int, latest_generation_sql: str) -> None:
        table, engine = definition.table, self._engine
        with engine.translate_errors():
            stored = self._stored(table)
            if stored.clustering_fields != list(table.cluster_by):  # OR REPLACE refuses to change it
                stored.clustering_fields = list(table.cluster_by)
                self._client.update_table(stored, ["clustering_fields"], retry=self._jobs.retry)
            script = SQL(
                "swap",
                table=engine.full_name(table.name),
                columns=",\n".join(map(_column_ddl, table.columns)),
                cluster_by=", ".join(table.cluster_by),
                description=json.dumps(table.description),
                generation=str(generation),
                latest=engine.qualified(latest_generation_sql),
                rows=engine.qualified(definition.sql),
            )
            self._jobs.query(script)

    def expire_partitions(self, table: Table, days: int | None) -> None:
        with self._engine.translate_errors():
            stored = self._stored(table)
            stored.time_partitioning = bigquery.TimePartitioning(
                field=table.partition_by, expiration_ms=days and days * 86_400_000
            )
            stored._properties["timePartitioning"].setdefault("expirationMs", None)  # omitted would mean unchanged
            self._client.update_table(stored, ["time_partitioning"], retry=self._jobs.retry)

    def _stored(self, table: Table) -> Any:
        return self._client.get_table(self._engine.table_id(table.name), retry=self._jobs.retry)

    def _define_dataset(self, dataset_id: str) -> None:
        settings = self._engine.settings
        try:
            # Asking first needs no right on the project, which creating does even when it exists.
            dataset = self._client.get_dataset(dataset_id, retry=self._jobs.retry)
        except exceptions.NotFound:
            dataset = bigquery.Dataset(dataset_id)
            dataset.location, dataset.storage_billing_model = settings.bq_location, settings.bq_storage_billing
            with gcp.translate_errors(f"creating dataset {dataset_id}", "roles/bigquery.user on the project"):
                self._client.create_dataset(dataset, exists_ok=True, retry=self._jobs.retry)
        if dataset.location and dataset.location.lower() != settings.bq_location.lower():
            raise PricingError(f"dataset {dataset_id} is in {dataset.location}; set BQ_LOCATION={dataset.location}")

    def _define_table(self, table: Table) -> None:
        wanted = bigquery.Table(self._engine.table_id(table.name), schema_of(table.columns))
        wanted.description, wanted.clustering_fields = table.description, list(table.cluster_by) or None
        if table.partition_by:
            wanted.time_partitioning = bigquery.TimePartitioning(field=table.partition_by)
            wanted.require_partition_filter = table.requires_partition_filter
        for attempt in count():
            stored = self._client.create_table(wanted, exists_ok=True, retry=self._jobs.retry)
            present = {field.name for field in stored.schema}
            if not (new := [field for field in wanted.schema if field.name not in present]):
                return
            stored.schema = [*stored.schema, *new]
            try:
                self._client.update_table(stored, ["schema"], retry=self._jobs.retry)
                return
            except exceptions.PreconditionFailed:  # another run changed it meanwhile
                if attempt:
                    raise

    def _derived_ddl(self, definition: View | TableFunction) -> str:
        name = self._engine.full_name(definition.name)
        if isinstance(definition, TableFunction):
            head = f"TABLE FUNCTION {name}({', '.join(f'{p.name} {p.type}' for p in definition.parameters)})"
            body = definition.body
        else:
            head, body = f"VIEW {name}", definition.sql
        options = f"OPTIONS (description = {json.dumps(definition.description)})"
        return f"CREATE OR REPLACE {head} {options} AS\n({self._engine.qualified(body)})"


def schema_of(columns: Sequence[Column]) -> list[Any]:
    fields = []
    for name, type_, description, is_required in columns:
        element = re.fullmatch(r"ARRAY<(\w+)>", type_)
        mode = "REPEATED" if element else "REQUIRED" if is_required else "NULLABLE"
        fields.append(bigquery.SchemaField(name, element[1] if element else type_, mode, description=description))
    return fields


def _column_ddl(column: Column) -> str:
    required = " NOT NULL" if column.required else ""
    return f"{column.name} {column.type}{required} OPTIONS (description = {json.dumps(column.description)})"
