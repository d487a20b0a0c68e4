"""Runs BigQuery jobs so that a lost reply starts no second job, and one that is given up is cancelled."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from uuid import uuid4

import tenacity
from google.api_core import exceptions
from google.cloud import bigquery

from aws_pricing_to_bq import gcp
from aws_pricing_to_bq.errors import WarehouseError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Parameters, bytes_billed
from aws_pricing_to_bq.warehouse.dialect import with_parameters_as

JOB_TIMEOUT_S = 3600  # a job outlives its container, so BigQuery must end it
_REPEAT_FOR_S = 900
_TRANSIENT_REASONS = {
    "backendError",
    "internalError",
    "jobBackendError",
    "jobInternalError",
    "jobRateLimitExceeded",
    "rateLimitExceeded",
}
_LOCKED = re.compile(r"concurrent update|could not serialize|transaction.*conflict", re.IGNORECASE)
_TYPES = {
    bool: "BOOL",
    int: "INT64",
    float: "FLOAT64",
    Decimal: "BIGNUMERIC",
    datetime: "TIMESTAMP",
    date: "DATE",
}


class Jobs:
    def __init__(self, client: bigquery.Client) -> None:
        self._client = client
        self.retry = gcp.retry(lambda error: bigquery.DEFAULT_RETRY._predicate(error) or _is_unseen_job(error))
        self._repeat_for_s = _REPEAT_FOR_S

    def shorten_timeouts(self) -> None:
        self.retry, self._repeat_for_s = self.retry.with_timeout(2), 0

    def query(self, sql: str, parameters: Parameters | None = None, *, max_bytes: int | None = None) -> Any:
        """The finished job."""
        used = parameters or {}
        # Google documents that a parameter cannot be NULL.
        sql = with_parameters_as(sql, {name: "NULL" for name, value in used.items() if value is None})
        named = set(re.findall(r"@(\w+)", sql))
        config = bigquery.QueryJobConfig(
            query_parameters=[_parameter(name, v) for name, v in used.items() if name in named and v is not None],
            job_timeout_ms=JOB_TIMEOUT_S * 1000,
        )
        if max_bytes:
            config.maximum_bytes_billed = max_bytes
        job = self._run(lambda job_id: self._client.query(sql, config, job_id, retry=self.retry, job_retry=None))
        bytes_billed.record(job.total_bytes_billed or 0)
        return job

    def load(self, uris: list[str], table: str, config: bigquery.LoadJobConfig) -> None:
        config.job_timeout_ms = JOB_TIMEOUT_S * 1000
        self._run(
            lambda job_id: self._client.load_table_from_uri(uris, table, job_id, job_config=config, retry=self.retry)
        )

    def schema(self, sql: str) -> Any:
        return self._client.query(sql, bigquery.QueryJobConfig(dry_run=True), retry=self.retry, job_retry=None).schema

    def extract(self, table: Any, uri: str) -> None:
        config = bigquery.ExtractJobConfig(
            destination_format="PARQUET", compression="ZSTD", job_timeout_ms=JOB_TIMEOUT_S * 1000
        )
        self._run(lambda job_id: self._client.extract_table(table, uri, job_id, job_config=config, retry=self.retry))

    def _run(self, submit: Callable[[str], Any]) -> Any:
        # A job that failed changed nothing, so repeating it under a new id is safe.
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            stop=tenacity.stop_after_delay(self._repeat_for_s),
            wait=tenacity.wait_exponential_jitter(multiplier=1, max=75),  # Google asks for 60 s after a lock
            before_sleep=lambda _: log.info("BigQuery is busy, or another run holds a lock; trying again"),
            reraise=True,
        )(self._run_once, submit)

    def _run_once(self, submit: Callable[[str], Any]) -> Any:
        job_id, job = f"aws_pricing_{uuid4().hex}", None
        try:
            try:
                job = submit(job_id)
            except exceptions.Conflict:  # our own request arrived, and its reply was lost
                job = self._client.get_job(job_id, retry=self.retry)
            job.result(retry=self.retry, **({"job_retry": None} if job.job_type == "query" else {}))
        except BaseException as error:
            if not job or job.state != "DONE":  # it would go on writing and billing after we have reported a failure
                with suppress(Exception):
                    self._client.cancel_job(job_id, retry=self.retry.with_timeout(1), timeout=2)
            if isinstance(error, exceptions.RetryError) and _is_unseen_job(error.cause):
                raise WarehouseError(f"BigQuery does not find job {job_id}, which it was given; run again") from error
            raise
        return job


def _is_unseen_job(error: BaseException) -> bool:
    """For a moment after it has taken a job, BigQuery may answer 404 for it."""
    return isinstance(error, exceptions.NotFound) and "not found: job" in gcp.message_of(error).lower()


def _is_transient(error: BaseException) -> bool:
    if not isinstance(error, exceptions.GoogleAPICallError):
        return False
    return bool(gcp.reasons_of(error) & _TRANSIENT_REASONS or _LOCKED.search(gcp.message_of(error)))


def _parameter(name: str, value: Any) -> Any:
    """The empty list has no type of its own, and counts as one of strings."""
    if isinstance(value, list | tuple):
        return bigquery.ArrayQueryParameter(name, _TYPES.get(type(value[0]), "STRING") if value else "STRING", value)
    text = f"{value:f}" if isinstance(value, Decimal) else value
    return bigquery.ScalarQueryParameter(name, _TYPES.get(type(value), "STRING"), text)
