"""Creates or upgrades the price dataset, and takes over one that the original loader made."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

from aws_pricing_to_bq.errors import ConflictError, NotLoadedError, PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Definition
from aws_pricing_to_bq.warehouse.tables import (
    FILE_PERIODS,
    HISTORY,
    LIVE,
    PRODUCT_PERIODS,
    RATE_PERIODS,
    SNAPSHOTS,
    SQL,
)

FORMAT_VERSION = 1
_SOURCE_OF_TRUTH = (SNAPSHOTS, FILE_PERIODS, PRODUCT_PERIODS, RATE_PERIODS)


def stored_format(warehouse: Warehouse) -> dict[str, Any] | None:
    """The format row, or None before the first set-up. A format from a later release is refused."""
    try:
        row = next(iter(warehouse.query(SQL("format_read"))), None)
    except NotLoadedError:
        return None
    if row and row["format_version"] > FORMAT_VERSION:
        raise PricingError(
            f"{warehouse} has stored format {row['format_version']} and this release knows {FORMAT_VERSION}; "
            "upgrade aws-pricing-to-bq"
        )
    return row


def set_up(
    warehouse: Warehouse,
    definitions: Sequence[Definition],
    retention_days: int | None,
    *,
    always: bool = False,
) -> bool:
    """Returns whether anything was out of date."""
    stored = stored_format(warehouse)
    layout = sha256(repr(definitions).encode()).hexdigest()[:16]
    missing = warehouse.missing(definitions)
    if stored and (lost := [table.name for table in _SOURCE_OF_TRUTH if table.name in missing]):
        # An empty table in its place would publish missing or doubled prices as if they were right.
        raise PricingError(
            f"{warehouse} has lost {', '.join(lost)}; restore it, or start anew in another dataset or file"
        )
    applied_days = stored["history_retention_days"] if stored else None
    if applied_days and HISTORY.name in missing:
        applied_days = None  # stored now, so that a run killed below cannot leave the new table without its expiry
        _record(warehouse, None, applied_days)
    if stored and stored["layout"] == layout and applied_days == retention_days and not (missing or always):
        return False
    warehouse.define(definitions)
    if not stored:
        with suppress(ConflictError):
            _start(warehouse)
    # Only on a change, so that an expiry which the user set on the table stays.
    if applied_days != retention_days:
        warehouse.expire_history(retention_days)
    _record(warehouse, layout, retention_days)
    return True


def _record(warehouse: Warehouse, layout: str | None, retention_days: int | None) -> None:
    warehouse.execute([SQL("format_record")], {"layout": layout, "history_retention_days": retention_days})


def _start(warehouse: Warehouse) -> None:
    statements = [SQL("format_create")]
    last = warehouse.query(SQL("adopt_days")).one()
    day = None if last["own"] else last["history"] or last["live"]
    if day:
        log.info("taking over the prices of %s from the existing tables", day)
        statements.append(SQL("adopt", rows=SQL("adopt_rows", columns=LIVE.table.column_list)))
    warehouse.execute(statements, {"format_version": FORMAT_VERSION, "day": day})
