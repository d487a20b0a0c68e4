"""Writes the rows of a query to Parquet shards in a bucket."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.settings import Settings

SHARD_PREFIX, SHARD_SUFFIX = "part-", ".parquet"


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column, or a part of one. Parquet alone cannot tell JSON from text, or TIMESTAMP from DATETIME."""

    name: str
    type: str  # GoogleSQL's name
    parts: tuple["Field", ...] = ()  # the fields of a STRUCT, or the one element of an ARRAY


class Exported(msgspec.Struct, frozen=True):
    columns: tuple[Field, ...]
    rows: int


def export_query(settings: Settings, sql: str, bucket: Bucket, folder: str) -> Exported:
    """Fill an empty folder with shards. A result without rows may have none."""
    from aws_pricing_to_bq.warehouse.dialect import require_query  # an import should not pay for sqlglot

    require_query(sql)
    if settings.gcp_project:
        from aws_pricing_to_bq.warehouse.export_bigquery import export_from_bigquery

        return export_from_bigquery(settings, sql, bucket, folder)
    from aws_pricing_to_bq.warehouse.export_duckdb import export_from_duckdb

    return export_from_duckdb(settings, sql, bucket, folder)


def preview_query(settings: Settings, sql: str) -> tuple[Sequence[str], int]:
    """The columns and the number of rows that an export would have."""
    from aws_pricing_to_bq.warehouse import connect
    from aws_pricing_to_bq.warehouse.dialect import as_subquery

    warehouse = connect(settings)
    with warehouse.stream_user_query(f"SELECT * FROM {as_subquery(sql)} LIMIT 0") as empty:
        require_distinct(empty.columns)
    with warehouse.stream_user_query(f"SELECT COUNT(*) AS n FROM {as_subquery(sql)}") as counted:
        return empty.columns, counted.one()["n"]


def export_bucket(settings: Settings, name: str | None, prefix: str) -> Bucket:
    """Cloud Storage for BigQuery, and for a machine that names a bucket and has no warehouse. Else a folder."""
    name = name or settings.gcs_staging_bucket
    if uses_duckdb_file(settings) or not (name or settings.gcp_project):
        from aws_pricing_to_bq.bucket.folder import FolderBucket

        return FolderBucket(_beside_duckdb_file(settings) / prefix)
    if not name:
        raise PricingError("BigQuery exports to a bucket; set gcs_name in the file, or GCS_STAGING_BUCKET")
    from aws_pricing_to_bq.bucket.gcs import GcsBucket

    return GcsBucket(name, prefix, project=settings.gcp_project, emulator_host=settings.storage_emulator_host)


def check_named_bucket(settings: Settings, *, is_exporting: bool) -> None:
    """For a user who names a bucket: only BigQuery exports to one."""
    if uses_duckdb_file(settings):
        log.warning("GCP_PROJECT is not set, so exports are beside %s, not in the bucket", settings.duckdb_path)
    elif is_exporting and not settings.gcp_project:
        raise PricingError("there is no warehouse to export from; set GCP_PROJECT or sa_path, or use --no-export")


def uses_duckdb_file(settings: Settings) -> bool:
    """Whether this machine has that file, or a copy of its exports, and was not told to use BigQuery."""
    is_here = settings.duckdb_path.expanduser().exists() or _beside_duckdb_file(settings).exists()
    return is_here and not settings.gcp_project


def require_distinct(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name.lower() in seen:
            raise PricingError(f"the query has two columns named {name!r}; give one an alias")
        seen.add(name.lower())


def _beside_duckdb_file(settings: Settings) -> Path:
    return Path(f"{settings.duckdb_path.expanduser()}.exports")
