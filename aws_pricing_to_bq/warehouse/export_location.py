"""Where a machine's exports are. One that only imports has no warehouse to ask."""

from collections.abc import Callable
from pathlib import Path

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.settings import Settings


def with_default_project(settings: Settings, find_project: Callable[[], str | None]) -> Settings:
    """For a machine that has no warehouse unless it takes that project."""
    if _uses_duckdb_file(settings):
        return settings
    project = find_project()
    return Settings(**settings.model_dump() | {"gcp_project": settings.gcp_project or project})


def export_bucket(settings: Settings, name: str | None, prefix: str) -> Bucket:
    """Cloud Storage for BigQuery, and for a machine that names a bucket and has no warehouse. Else a folder."""
    name = name or settings.gcs_staging_bucket
    if _uses_duckdb_file(settings) or not (name or settings.gcp_project):
        from aws_pricing_to_bq.bucket.folder import FolderBucket

        return FolderBucket(_beside_duckdb_file(settings) / prefix)
    if not name:
        raise PricingError("BigQuery exports to a bucket; set gcs_name in the file, or GCS_STAGING_BUCKET")
    from aws_pricing_to_bq.bucket.gcs import GcsBucket

    return GcsBucket(name, prefix, project=settings.gcp_project, emulator_host=settings.storage_emulator_host)


def check_named_bucket(settings: Settings, *, is_exporting: bool) -> None:
    """For a user who names a bucket: only BigQuery exports to one."""
    if _uses_duckdb_file(settings):
        log.warning("GCP_PROJECT is not set, so exports are beside %s, not in the bucket", settings.duckdb_path)
    elif is_exporting and not settings.gcp_project:
        raise PricingError("there is no warehouse to export from; set GCP_PROJECT or sa_path, or use --no-export")


def _uses_duckdb_file(settings: Settings) -> bool:
    """Whether this machine has that file, or a copy of its exports, and was not told to use BigQuery."""
    is_here = settings.duckdb_path.expanduser().exists() or _beside_duckdb_file(settings).exists()
    return is_here and not settings.gcp_project


def _beside_duckdb_file(settings: Settings) -> Path:
    return Path(f"{settings.duckdb_path.expanduser()}.exports")
