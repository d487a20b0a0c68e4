"""The one interface to both warehouses. SQL is GoogleSQL, with `@name` parameters and bare table names."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from typing import Any, Protocol

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse.rows import Rows
from aws_pricing_to_bq.warehouse.schema import Definition, Table

Parameters = Mapping[str, Any]


class Warehouse(Protocol):
    rows_per_transaction: int  # how many new rows a job that commits as it goes should write at once

    @property
    def bucket(self) -> Bucket:
        """Where files wait to be loaded."""

    def query(self, sql: str, parameters: Parameters | None = None) -> Rows:
        """All rows of one read-only query. A missing table is a NotLoadedError."""

    def stream(self, sql: str, parameters: Parameters | None = None) -> AbstractContextManager[Rows]:
        """Like `query`, but the rows are fetched as they are read, once."""

    def stream_user_query(self, sql: str, parameters: Parameters | None = None) -> AbstractContextManager[Rows]:
        """Like `stream`, for SQL that was not written with both engines in mind: it means the same on each."""

    def execute(self, statements: Sequence[str], parameters: Parameters | None = None) -> None:
        """One transaction. It may be sent twice, so it must be harmless to repeat.

        A statement that calls `ERROR('conflict: …')` undoes it and raises ConflictError.
        """

    def missing(self, definitions: Sequence[Definition]) -> list[str]:
        """The names of those that do not exist."""

    def define(self, definitions: Sequence[Definition]) -> None:
        """Create tables or add their new columns, and replace views and functions, in order."""

    def staged(self, table: Table, uris: Sequence[str]) -> AbstractContextManager[None]:
        """For a while, the table's name reads these files of the bucket: gzipped JSONL, or Parquet."""

    def history_statements(self, stale_files: str | None, where: str) -> list[str]:
        """What a transaction adds to bring `aws_pricing_history` up to date for `@day`.

        `stale_files` names a table of the files whose rows changed; None means the whole day.
        `where` is a condition on service and region that all of them meet.
        """

    def future_history_statements(self) -> list[str]:
        """Those that remove the history of `@day` and later."""

    def lacks_history_of(self, day: date) -> bool:
        """Whether a day that had prices has lost them, as when its partition or table was dropped."""

    def expire_history(self, days: int | None) -> None:
        """Keep only that many daily snapshots."""

    def refresh_live(self, generation: int, changed_in: int) -> None:
        """Bring `aws_pricing` up to this snapshot generation, unless it has that of `changed_in` already."""

    def make_private(self) -> None:
        """It is about to hold a bill, so whatever it keeps on this machine is closed to other users."""

    def writing(self) -> AbstractContextManager[None]:
        """Goes around a load. It waits long for another writer, and the limits of a question do not hold."""

    def hurry(self) -> None:
        """The process is about to be killed: from now on, fail rather than wait."""


def connect(settings: Settings) -> Warehouse:
    # Each engine takes a large part of a second to import, so only the one in use is.
    if settings.gcp_project:
        from aws_pricing_to_bq.warehouse.bigquery import BigQuery

        return BigQuery(settings)
    from aws_pricing_to_bq.warehouse.duckdb import DuckDB

    return DuckDB(settings.duckdb_path, memory_mb=settings.duckdb_memory_mb)
