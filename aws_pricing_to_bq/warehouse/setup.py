"""Creates or upgrades the price dataset, and takes over one that the original loader made."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

from aws_pricing_to_bq.errors import ConflictError, NotLoadedError, PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Definition
from aws_pricing_to_bq.warehouse.tables import HISTORY, SQL

FORMAT_VERSION = 1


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
    applied_days = stored["history_retention_days"] if stored and HISTORY.name not in missing else None
    if stored and stored["layout"] == layout and applied_days == retention_days and not (missing or always):
        return False
    warehouse.define(definitions)
    if not stored:
        with suppress(ConflictError):
            _start(warehouse)
    # Only on a change, so that an expiry which the user set on the table stays.
    if applied_days != retention_days:
        warehouse.expire_history(retention_days)
    warehouse.execute([SQL("format_record")], {"layout": layout, "history_retention_days": retention_days})
    return True


def _start(warehouse: Warehouse) -> None:
    statements = [SQL("format_create")]
    last = warehouse.query(SQL("adopt_days")).one()
    if day := last["history"] or last["live"]:
        log.info("taking over the prices of %s from the existing tables", day)
        source = "aws_pricing_history WHERE ingestion_date = @day" if last["history"] else "aws_pricing WHERE TRUE"
        statements.append(SQL("adopt", rows=SQL("adopt_rows", source=source)))
    warehouse.execute(statements, {"format_version": FORMAT_VERSION, "day": day})
