"""Settings, from the environment and `.env`. A field is its variable's name in lower case."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.machine import usable_cpus

UpperCase = BeforeValidator(lambda value: str(value).strip().upper())
# These names end up in SQL and in paths, so they are held to Google's own rules.
Project = Annotated[str, Field(pattern=r"^([a-z0-9.-]+:)?[a-z][a-z0-9-]*$")]
Dataset = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]{1,1024}$")]
BucketName = Annotated[
    str,
    Field(pattern=r"^[a-z0-9][a-z0-9._-]*$"),
    BeforeValidator(lambda value: value and value.strip().removeprefix("gs://").rstrip("/")),
]
Workers = Annotated[int, Field(ge=1, le=256)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    gcp_project: Project | None = None
    gcs_staging_bucket: BucketName | None = None
    gcs_staging_prefix: str = Field("ingestion/", pattern=r"^[^*?\[\]#\x00-\x1f]*$")
    bq_dataset: Dataset = "aws_pricing"
    bq_cost_dataset: Dataset = "aws_costs"
    bq_location: str = Field("US", pattern=r"^[A-Za-z0-9-]+$")
    bq_storage_billing: Annotated[Literal["PHYSICAL", "LOGICAL"], UpperCase] = "PHYSICAL"
    history_retention_days: int | None = Field(None, ge=1, le=36_500)
    duckdb_path: Path = Path("aws_pricing.duckdb")
    duckdb_memory_mb: int = Field(512, ge=256)

    aws_pricing_base_url: str = "https://pricing.us-east-1.amazonaws.com"
    aws_request_timeout_s: float = Field(60, gt=0, le=3600)
    aws_max_retries: int = Field(5, ge=1, le=100)
    aws_max_workers: Workers = 10
    aws_discover_workers: Workers = 10
    aws_service_filter: str = ""
    aws_region_filter: str = ""
    aws_include_savings_plans: bool = True
    aws_include_reserved: bool = True
    jsonl_batch_size: int = Field(250_000, ge=1)
    worker_processes: Workers = Field(default_factory=usable_cpus)

    http_proxy: SecretStr | None = None
    https_proxy: SecretStr | None = None
    no_proxy: SecretStr | None = None
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"], UpperCase] = "INFO"
    bigquery_emulator_host: str | None = None
    storage_emulator_host: str | None = None
    cloud_run_job: str | None = None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problems = (f"{str(e['loc'][0]).upper()}={e['input']!r}: {e['msg']}" for e in error.errors())
            raise PricingError(f"bad setting {'; '.join(problems)}") from None
        except UnicodeDecodeError:
            raise PricingError(".env is not UTF-8 text; save it as UTF-8") from None

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.cloud_run_job:
            self.require_bigquery()
        if self.gcp_project and self.bq_dataset == self.bq_cost_dataset:
            raise PricingError("BQ_COST_DATASET must differ from BQ_DATASET: prices are shared, bills are not")
        return self

    def require_bigquery(self) -> None:
        if not self.gcp_project:
            raise PricingError("GCP_PROJECT is not set, and a DuckDB file would vanish with the container")

    def export_proxies(self) -> None:
        """Every HTTP client and worker reads proxies from the environment, where `.env` is not."""
        for name in ("http_proxy", "https_proxy", "no_proxy"):
            if value := getattr(self, name):
                os.environ.setdefault(name, value.get_secret_value())
