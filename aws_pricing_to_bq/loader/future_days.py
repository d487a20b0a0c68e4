"""The way back for a warehouse that a run with a wrong clock has left with days in the future."""

from datetime import date

from aws_pricing_to_bq.loader.state import SQL, State
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse, tables
from aws_pricing_to_bq.warehouse.changes import replace_changes_of_day

_EVERY_FILE = "(SELECT DISTINCT service_code, region_code, offer_type FROM offer_file_periods)"


def move_future_days(warehouse: Warehouse, state: State, day: date) -> None:
    """Those runs saw real prices, at some time up to today, so they count as today's."""
    log.warning("moving the snapshots after %s to that day", day)
    periods = (tables.FILE_PERIODS, tables.PRODUCT_PERIODS, tables.RATE_PERIODS)
    statements = [
        tables.SQL("lock"),
        *(SQL("future_periods", periods=table.name) for table in periods),
        SQL("future_days"),
        "DELETE FROM aws_pricing_changes WHERE change_date > @day",
        replace_changes_of_day(_EVERY_FILE, "TRUE"),
        *warehouse.future_history_statements(),
    ]
    warehouse.execute(
        statements, {"generation": state.generation, **dict.fromkeys(["day", "first_day", "last_day"], day)}
    )
