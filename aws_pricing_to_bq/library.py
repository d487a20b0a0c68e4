"""The functions that a Python user calls. They put the rooms together."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from aws_pricing_to_bq import warehouse
from aws_pricing_to_bq.prices import changes
from aws_pricing_to_bq.prices import definitions as price_views
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse import tables
from aws_pricing_to_bq.warehouse.schema import Definition
from aws_pricing_to_bq.warehouse.setup import set_up

if TYPE_CHECKING:
    from aws_pricing_to_bq.loader.audit import Run
    from aws_pricing_to_bq.loader.backfill import Backfill


def definitions() -> tuple[Definition, ...]:
    """Every table, view and function of the price dataset."""
    return (*tables.DEFINITIONS, *price_views.DEFINITIONS, *changes.DEFINITIONS)


def connect(settings: Settings | None = None) -> warehouse.Warehouse:
    """BigQuery if GCP_PROJECT is set, else the DuckDB file."""
    settings = settings or Settings()
    settings.export_proxies()
    return warehouse.connect(settings)


def setup(settings: Settings | None = None) -> None:
    """Create or upgrade the tables. `load` does this itself when needed."""
    settings = settings or Settings()
    with (connected := connect(settings)).writing():
        set_up(connected, definitions(), settings.history_retention_days, always=True)


def load(
    settings: Settings | None = None,
    *,
    services: str | Iterable[str] | None = None,
    regions: str | Iterable[str] | None = None,
    force: bool = False,
    allow_shrink: bool = False,
    now: datetime | None = None,
) -> "Run":
    """Publish today's snapshot, downloading only what changed. Files left stale are in the result's `failures`."""
    from aws_pricing_to_bq.loader import load as loader  # readers should not pay for its imports

    settings = settings or Settings()
    request = loader.Request(services, regions, force, allow_shrink)
    return loader.load(settings, connect(settings), definitions(), request, now or datetime.now(UTC))


def backfill(
    since: date,
    until: date | None = None,
    settings: Settings | None = None,
    *,
    services: str | Iterable[str] | None = None,
    regions: str | Iterable[str] | None = None,
    dry_run: bool = False,
) -> "Backfill":
    """Load the versions of AWS's archive that were in effect from `since` to `until`."""
    from aws_pricing_to_bq.loader.backfill import backfill as fill

    settings = settings or Settings()
    return fill(
        settings, connect(settings), definitions(), since, until, services=services, regions=regions, dry_run=dry_run
    )


def query(sql: str, settings: Settings | None = None, **parameters: Any) -> list[dict[str, Any]]:
    """The rows of one read-only GoogleSQL query. Keywords fill its `@name` parameters."""
    with connect(settings).stream_user_query(sql, parameters) as rows:
        return list(rows)
