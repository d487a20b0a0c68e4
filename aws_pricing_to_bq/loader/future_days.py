"""The way back for a warehouse that a run with a wrong clock has left with days in the future."""

from datetime import date

from aws_pricing_to_bq.dataset import history, tables
from aws_pricing_to_bq.dataset.changes import replace_changes_of_day
from aws_pricing_to_bq.dataset.format import lock
from aws_pricing_to_bq.loader.state import SQL, State
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse

_EVERY_FILE = "(SELECT DISTINCT service_code, region_code, offer_type FROM offer_file_periods)"


def move_future_days(warehouse: Warehouse, state: State, day: date) -> None:
    """Those runs saw real prices, at some time up to today, so they count as today's."""
    log.warning("moving the snapshots after %s to that day", day)
    statements = [
        lock(),
        *(SQL("future_periods", periods=table.name) for table in tables.PERIODS),
        "UPDATE pricing_snapshots SET snapshot_date = @day WHERE snapshot_date > @day",
        "DELETE FROM aws_pricing_changes WHERE change_date > @day",
        replace_changes_of_day(_EVERY_FILE, "TRUE"),
        *history.delete_from_day(warehouse),
    ]
    warehouse.execute(
        statements, {"generation": state.generation, **dict.fromkeys(["day", "first_day", "last_day"], day)}
    )
