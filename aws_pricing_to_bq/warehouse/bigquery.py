"""BigQuery, with Cloud Storage for staging."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import count
from typing import Any

from google.api_core import exceptions
from google.cloud import bigquery
from sqlglot import TokenType, tokenize

from aws_pricing_to_bq import gcp
from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.errors import ConflictError, NotLoadedError, PricingError, WarehouseError, describe
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse import Parameters, bytes_billed
from aws_pricing_to_bq.warehouse.bigquery_jobs import Jobs
from aws_pricing_to_bq.warehouse.dialect import qualified, require_query
from aws_pricing_to_bq.warehouse.rows import Rows
from aws_pricing_to_bq.warehouse.schema import (
    COST_PREFIXES,
    Column,
    Definition,
    Snapshot,
    Table,
    TableFunction,
    View,
)
from aws_pricing_to_bq.warehouse.tables import HISTORY, LIVE, SQL, wide_rows

_URIS_PER_LOAD = 10_000
_STAGING_LIFE = timedelta(days=1)  # for the tables that a killed run leaves
_PAGE_ROWS = 20_000
_OTHER_LOCATION = re.compile(r"(different|same) locations?\b", re.IGNORECASE)
_ABSENT = re.compile(r"not found: (table|dataset|routine|function)|function not found", re.IGNORECASE)


class BigQuery:
    rows_per_transaction = 200_000_000  # each transaction bills its services' periods anew

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._billing_project = settings.bq_billing_project or settings.gcp_project
        arguments = gcp.client_arguments(self._billing_project, settings.bigquery_emulator_host)
        self.client = bigquery.Client(location=settings.bq_location, **arguments)
        self.jobs = Jobs(self.client)
        self._is_writing = False

    def __str__(self) -> str:
        return self._dataset_of(LIVE.name)

    @cached_property
    def bucket(self) -> Bucket:
        from aws_pricing_to_bq.bucket.gcs import GcsBucket  # readers never need it

        settings = self.settings
        if not settings.gcs_staging_bucket:
            raise PricingError("GCS_STAGING_BUCKET is not set; BigQuery needs a bucket to load from")
        return GcsBucket(
            settings.gcs_staging_bucket,
            settings.gcs_staging_prefix,
            project=settings.gcp_project,
            emulator_host=settings.storage_emulator_host,
        )

    def query(self, sql: str, parameters: Parameters | None = None) -> Rows:
        with self.stream(sql, parameters) as rows:
            return rows.fetched()

    @contextmanager
    def stream(self, sql: str, parameters: Parameters | None = None) -> Iterator[Rows]:
        require_query(sql)
        with self.explained(is_read=True):
            job = self.read(self.qualified(sql), parameters)
            result = job.result(page_size=_PAGE_ROWS, retry=self.jobs.retry, job_retry=None)
            yield Rows([field.name for field in result.schema], map(tuple, result))

    stream_user_query = stream

    def read(self, qualified_sql: str, parameters: Parameters | None = None) -> Any:
        """The finished job of a query, within BQ_MAX_GIB_BILLED."""
        max_bytes = None if self._is_writing else bytes_billed.allowance(self.settings.bq_max_gib_billed)
        return self.jobs.query(qualified_sql, parameters, max_bytes=max_bytes)

    def execute(self, statements: Sequence[str], parameters: Parameters | None = None) -> None:
        script = ";\n".join(map(self.qualified, statements))
        # Lone DML queues behind other writers, where a transaction would abort.
        if any(token.token_type is TokenType.SEMICOLON for token in tokenize(script, "bigquery")):
            script = f"BEGIN TRANSACTION;\n{script};\nCOMMIT TRANSACTION"
        with self.explained():
            self.jobs.query(script, parameters)

    def missing(self, definitions: Sequence[Definition]) -> list[str]:
        present = set()
        for dataset in {self._dataset_of(each.name) for each in definitions}:
            with self.explained(), suppress(exceptions.NotFound):
                present |= {table.table_id for table in self.client.list_tables(dataset, retry=self.jobs.retry)}
                present |= {each.routine_id for each in self.client.list_routines(dataset, retry=self.jobs.retry)}
        return [each.name for each in definitions if each.name not in present]

    def define(self, definitions: Sequence[Definition]) -> None:
        with self.explained():
            for dataset in {self._dataset_of(each.name) for each in definitions}:
                self._define_dataset(dataset)
            for definition in definitions:
                if isinstance(definition, View | TableFunction):
                    self.jobs.query(self._derived_ddl(definition))
                else:
                    self._define_table(definition.table if isinstance(definition, Snapshot) else definition)

    @contextmanager
    def staged(self, table: Table, uris: Sequence[str]) -> Iterator[None]:
        target = bigquery.Table(self._id_of(table.name), _schema(table.columns))
        target.expires = datetime.now(UTC) + _STAGING_LIFE
        is_interrupted = False
        try:
            with self.explained():
                self.client.create_table(target, exists_ok=True, retry=self.jobs.retry)
                for start in range(0, len(uris), _URIS_PER_LOAD):
                    config = bigquery.LoadJobConfig(
                        schema=target.schema,
                        source_format="PARQUET" if uris[0].endswith(".parquet") else "NEWLINE_DELIMITED_JSON",
                        create_disposition="CREATE_NEVER",
                        write_disposition="WRITE_APPEND" if start else "WRITE_TRUNCATE",  # harmless to repeat
                    )
                    if config.source_format == "PARQUET":
                        config.decimal_target_types = ["BIGNUMERIC"]  # the default, NUMERIC, has 9 decimals
                    self.jobs.load(list(uris[start : start + _URIS_PER_LOAD]), self._id_of(table.name), config)
            yield
        except KeyboardInterrupt:
            is_interrupted = True  # the seconds that are left belong to the audit row
            raise
        finally:
            if not is_interrupted:
                self._delete_staged(target)

    def _delete_staged(self, table: bigquery.Table) -> None:
        try:
            self.client.delete_table(table, not_found_ok=True, retry=self.jobs.retry.with_timeout(5), timeout=10)
        except Exception as error:
            log.warning("could not delete %s, which expires in a day: %s", table.table_id, describe(error))

    def history_statements(self, stale_files: str | None, where: str) -> list[str]:
        lacks = SQL("history_lacks_file", where=where) if stale_files else "TRUE"
        rows = wide_rows("@day", first="@day,", only=lacks, where=where)
        return [
            SQL(
                "history_clear", where=where, only=SQL("history_is_stale", files=stale_files) if stale_files else "TRUE"
            ),
            f"INSERT INTO {HISTORY.name} ({HISTORY.table.column_list})\n{rows}",
        ]

    def future_history_statements(self) -> list[str]:
        return [f"DELETE FROM {HISTORY.name} WHERE ingestion_date >= @day"]

    def lacks_history_of(self, day: date) -> bool:
        return not any(self.query(SQL("history_has_day"), {"day": day}))

    def expire_history(self, days: int | None) -> None:
        with self.explained():
            table = self.client.get_table(self._id_of(HISTORY.name), retry=self.jobs.retry)
            table.time_partitioning = bigquery.TimePartitioning(
                field=HISTORY.table.partition_by, expiration_ms=days and days * 86_400_000
            )
            table._properties["timePartitioning"].setdefault("expirationMs", None)  # omitted would mean unchanged
            self.client.update_table(table, ["time_partitioning"], retry=self.jobs.retry)

    def refresh_live(self, generation: int, changed_in: int) -> None:
        live = LIVE.table
        with self.explained():
            stored = self.client.get_table(self._id_of(live.name), retry=self.jobs.retry)
            if not changed_in <= int(stored.labels.get("generation", -1)) <= generation:
                if stored.clustering_fields != list(live.cluster_by):  # OR REPLACE refuses to change it
                    stored.clustering_fields = list(live.cluster_by)
                    self.client.update_table(stored, ["clustering_fields"], retry=self.jobs.retry)
                script = SQL(
                    "swap",
                    table=self._full_name(live.name),
                    columns=",\n".join(map(_column_ddl, live.columns)),
                    cluster_by=", ".join(live.cluster_by),
                    description=json.dumps(live.description),
                    generation=str(generation),
                    latest=self.qualified(SQL("latest_generation")),
                    rows=self.qualified(LIVE.sql),
                )
                self.jobs.query(script)

    def make_private(self) -> None:
        """The bill has a dataset of its own."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        before, self._is_writing = self._is_writing, True
        try:
            yield
        finally:
            self._is_writing = before

    def hurry(self) -> None:
        self.jobs.shorten_timeouts()

    def qualified(self, sql: str) -> str:
        return qualified(sql, self._full_name)

    @contextmanager
    def explained(self, *, is_read: bool = False) -> Iterator[None]:
        runs_jobs = f"roles/bigquery.jobUser on project {self._billing_project}"
        if is_read and not self._is_writing:
            rights = (
                f"roles/bigquery.dataViewer on the datasets that it reads, and {runs_jobs}; "
                "to run queries in a project of your own, set BQ_BILLING_PROJECT"
            )
        else:
            rights = f"{runs_jobs} and roles/bigquery.dataEditor on the dataset"
        with gcp.explained(f"BigQuery project {self.settings.gcp_project}", rights):
            try:
                yield
            except exceptions.GoogleAPICallError as error:
                if "bytesBilledLimitExceeded" in gcp.reasons_of(error) and self.settings.bq_max_gib_billed:
                    raise WarehouseError(
                        f"this would bill more than BQ_MAX_GIB_BILLED={self.settings.bq_max_gib_billed:g} "
                        f"({gcp.message_of(error)}); filter by service and region, or raise the limit"
                    ) from error
                if isinstance(error, exceptions.NotFound | exceptions.BadRequest):
                    raise self._translated(error) from error
                raise

    def _translated(self, error: exceptions.GoogleAPICallError) -> PricingError:
        message = gcp.message_of(error)
        if conflict := re.search(r"\bconflict: ([a-z ]+)", message):
            return ConflictError(conflict[1])
        # The table of a job's own result, in a hidden dataset, can be missing too.
        if _ABSENT.search(message) and not re.search(r"[:.]_[0-9a-z]+\.anon", message):
            command = "cur load" if any(prefix in message for prefix in COST_PREFIXES) else "load"
            return NotLoadedError(f"{message}; check the name and BQ_LOCATION, or run `aws-pricing-to-bq {command}`")
        if _OTHER_LOCATION.search(message):
            return WarehouseError(f"{message}; the bucket, the datasets and BQ_LOCATION must share one location")
        return WarehouseError(message)

    def _dataset_of(self, name: str) -> str:
        dataset = self.settings.bq_cost_dataset if name.startswith(COST_PREFIXES) else self.settings.bq_dataset
        return f"{self.settings.gcp_project}.{dataset}"

    def _id_of(self, name: str) -> str:
        return f"{self._dataset_of(name)}.{name}"

    def _full_name(self, name: str) -> str:
        """In one pair of backticks the path would be one identifier, and its table would have no short name."""
        return ".".join(f"`{part}`" for part in self._id_of(name).rsplit(".", 2))

    def _define_dataset(self, dataset_id: str) -> None:
        location = self.settings.bq_location
        try:
            # Asking first needs no right on the project, which creating does even when it exists.
            dataset = self.client.get_dataset(dataset_id, retry=self.jobs.retry)
        except exceptions.NotFound:
            dataset = bigquery.Dataset(dataset_id)
            dataset.location, dataset.storage_billing_model = location, self.settings.bq_storage_billing
            with gcp.explained(f"creating dataset {dataset_id}", "roles/bigquery.user on the project"):
                self.client.create_dataset(dataset, exists_ok=True, retry=self.jobs.retry)
        if dataset.location and dataset.location.lower() != location.lower():
            raise PricingError(f"dataset {dataset_id} is in {dataset.location}; set BQ_LOCATION={dataset.location}")

    def _define_table(self, table: Table) -> None:
        wanted = bigquery.Table(self._id_of(table.name), _schema(table.columns))
        wanted.description, wanted.clustering_fields = table.description, list(table.cluster_by) or None
        if table.partition_by:
            wanted.time_partitioning = bigquery.TimePartitioning(field=table.partition_by)
            wanted.require_partition_filter = table.requires_partition_filter
        for attempt in count():
            stored = self.client.create_table(wanted, exists_ok=True, retry=self.jobs.retry)
            present = {field.name for field in stored.schema}
            if not (new := [field for field in wanted.schema if field.name not in present]):
                return
            stored.schema = [*stored.schema, *new]
            try:
                self.client.update_table(stored, ["schema"], retry=self.jobs.retry)
                return
            except exceptions.PreconditionFailed:  # another run changed it meanwhile
                if attempt:
                    raise

    def _derived_ddl(self, definition: View | TableFunction) -> str:
        name = self._full_name(definition.name)
        if isinstance(definition, TableFunction):
            head = f"TABLE FUNCTION {name}({', '.join(f'{p.name} {p.type}' for p in definition.parameters)})"
            body = definition.body
        else:
            head, body = f"VIEW {name}", definition.sql
        options = f"OPTIONS (description = {json.dumps(definition.description)})"
        return f"CREATE OR REPLACE {head} {options} AS\n{self.qualified(body)}"


def _schema(columns: Sequence[Column]) -> list[Any]:
    fields = []
    for name, type_, description, is_required in columns:
        element = re.fullmatch(r"ARRAY<(\w+)>", type_)
        mode = "REPEATED" if element else "REQUIRED" if is_required else "NULLABLE"
        fields.append(bigquery.SchemaField(name, element[1] if element else type_, mode, description=description))
    return fields


def _column_ddl(column: Column) -> str:
    required = " NOT NULL" if column.required else ""
    return f"{column.name} {column.type}{required} OPTIONS (description = {json.dumps(column.description)})"
