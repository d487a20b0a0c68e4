"""Starts the periods from the tables of the original loader, where a dataset has those and nothing of ours."""

from datetime import date

from aws_pricing_to_bq.dataset import tables
from aws_pricing_to_bq.dataset.periods import SQL
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse


def takeover(warehouse: Warehouse) -> tuple[list[str], date | None]:
    """The statements, if there is anything to take over, and their `@day`."""
    last = warehouse.query(SQL("takeover_days")).one()
    if not (day := last["history"] or last["live"]):
        return [], None
    log.info("taking over the prices of %s from the existing tables", day)
    return [SQL("takeover", rows=SQL("takeover_rows", columns=tables.LIVE.column_list))], day
