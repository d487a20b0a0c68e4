"""Reads the record of runs, which the loader writes."""

from datetime import UTC, datetime, timedelta

from aws_pricing_to_bq.dataset.periods import SQL
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.rows import Rows

DEAD_AFTER = timedelta(days=1)  # a run that still reads `running` then was killed
_CLOCK_TOLERANCE = timedelta(minutes=10)  # between the machine that loads and one that asks


def recent_runs(warehouse: Warehouse, limit: int) -> Rows:
    now = datetime.now(UTC)
    return warehouse.query(SQL("runs"), {"limit": limit, "dead_before": now - DEAD_AFTER, "future": now + DEAD_AFTER})


def require_recent_success(warehouse: Warehouse, max_age: timedelta) -> None:
    sql = "SELECT MAX(started_at) AS last FROM pricing_runs WHERE status = 'succeeded' AND started_at < @future"
    if not (last := warehouse.query(sql, {"future": datetime.now(UTC) + _CLOCK_TOLERANCE}).one()["last"]):
        raise PricingError("no run has succeeded yet")
    if datetime.now(UTC) - last > max_age:
        raise PricingError(f"no run has succeeded since {last:%Y-%m-%d %H:%M} UTC")
