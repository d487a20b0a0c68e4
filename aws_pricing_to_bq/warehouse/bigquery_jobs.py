"""Runs BigQuery jobs so that a lost reply starts no second job, and an interrupt cancels the first."""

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
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Parameters

JOB_TIMEOUT_S = 3600  # a job outlives its container, so BigQuery must end it
_REPEAT_FOR_S = 900
_PASSING_REASONS = {
    "backendError",
    "internalError",
    "jobBackendError",
    "jobInternalError",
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
        self.retry = bigquery.DEFAULT_RETRY.with_timeout(gcp.RETRY_FOR_S)
        self._repeat_for_s = _REPEAT_FOR_S

    def hurry(self) -> None:
        self.retry, self._repeat_for_s = self.retry.with_timeout(2), 0

    def query(self, sql: str, parameters: Parameters | None = None) -> Any:
        """The finished job."""
        used = [_parameter(name, value) for name, value in (parameters or {}).items() if re.search(rf"@{name}\b", sql)]
        config = bigquery.QueryJobConfig(query_parameters=used, job_timeout_ms=JOB_TIMEOUT_S * 1000)
        return self._run(lambda job_id: self._client.query(sql, config, job_id, retry=self.retry, job_retry=None))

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
            retry=tenacity.retry_if_exception(_is_passing),
            stop=tenacity.stop_after_delay(self._repeat_for_s),
            wait=tenacity.wait_exponential_jitter(multiplier=1, max=75),  # Google asks for 60 s after a lock
            before_sleep=lambda _: log.info("BigQuery is busy, or another run holds a lock; trying again"),
            reraise=True,
        )(self._run_once, submit)

    def _run_once(self, submit: Callable[[str], Any]) -> Any:
        job_id = f"aws_pricing_{uuid4().hex}"
        try:
            try:
                job = submit(job_id)
            except exceptions.Conflict:  # our own request arrived, and its reply was lost
                job = self._client.get_job(job_id, retry=self.retry)
            job.result(retry=self.retry, **({"job_retry": None} if job.job_type == "query" else {}))
        except KeyboardInterrupt:
            with suppress(Exception):
                self._client.cancel_job(job_id, retry=self.retry.with_timeout(1), timeout=2)
            raise
        return job


def _is_passing(error: BaseException) -> bool:
    if not isinstance(error, exceptions.GoogleAPICallError):
        return False
    return bool(gcp.reasons_of(error) & _PASSING_REASONS or _LOCKED.search(gcp.message_of(error)))


def _parameter(name: str, value: Any) -> Any:
    """None and the empty list have no type of their own and count as strings: CAST them where they are not."""
    if isinstance(value, list | tuple):
        return bigquery.ArrayQueryParameter(name, _TYPES.get(type(value[0]), "STRING") if value else "STRING", value)
    text = f"{value:f}" if isinstance(value, Decimal) else value
    return bigquery.ScalarQueryParameter(name, _TYPES.get(type(value), "STRING"), text)
