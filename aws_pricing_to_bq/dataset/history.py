"""The daily history and the live table. They follow from the periods: one engine stores them, the other has views."""

from datetime import date

from aws_pricing_to_bq.dataset import tables
from aws_pricing_to_bq.dataset.periods import SQL, narrowed
from aws_pricing_to_bq.dataset.snapshots import LATEST_GENERATION
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Column, Materialized, TableFunction


def _prices_of(day: str, days: str = "") -> str:
    return SQL("prices_of_day", day=day, days=days)


_LATEST_PRICES = _prices_of(f"DATE '{tables.LATEST}'")
_KEPT_PRICES = _prices_of("kept.snapshot_date", f"CROSS JOIN ({SQL('kept_days')}) AS kept")

LIVE = Materialized(tables.LIVE, f"SELECT {tables.LIVE.column_list} FROM ({_LATEST_PRICES})")
HISTORY = Materialized(
    tables.HISTORY, f"SELECT {tables.HISTORY.column_list} FROM ({_KEPT_PRICES}) WHERE NOT is_archived"
)
AS_OF = TableFunction(
    "aws_pricing_as_of",
    "The prices of any day, recorded or from AWS's archive: aws_pricing's columns and four more",
    (Column("as_of", "DATE"),),
    f"SELECT * EXCEPT (ingestion_date) FROM ({_prices_of('@as_of')})",
    dataset=tables.PRICES,
)


def write_day(warehouse: Warehouse, files: str | None = None, where: str = "TRUE") -> list[str]:
    """Statements that bring the history of `@day` up to date: all of it, or the files in that table.

    `where` is a condition on service and region that those files meet.
    """
    if not warehouse.materializer:
        return []
    chosen = f"{where} AND {SQL('is_one_of_files', files=files)}" if files else "TRUE"
    rows, columns = narrowed(_prices_of("@day"), where), tables.HISTORY.column_list
    return [SQL("history_write", columns=columns, rows=rows, where=chosen)]


def delete_from_day(warehouse: Warehouse) -> list[str]:
    """Statements that remove the history of `@day` and later."""
    return ["DELETE FROM aws_pricing_history WHERE ingestion_date >= @day"] if warehouse.materializer else []


def has_lost_day(warehouse: Warehouse, day: date) -> bool:
    """Whether a day that had prices has none, as when its partition or table was dropped."""
    sql = "SELECT ingestion_date FROM aws_pricing_history WHERE ingestion_date = @day LIMIT 1"
    return bool(warehouse.materializer) and not any(warehouse.query(sql, {"day": day}))


def keep_days(warehouse: Warehouse, days: int | None) -> None:
    """A view reads the number from `pricing_format` instead."""
    if warehouse.materializer:
        warehouse.materializer.expire_partitions(tables.HISTORY, days)


def swap_live(warehouse: Warehouse, generation: int, changed_in: int) -> None:
    """Brings `aws_pricing` up to this generation, unless it has the prices of `changed_in` already."""
    if (stored := warehouse.materializer) and not changed_in <= (stored.generation_of(LIVE) or -1) <= generation:
        stored.replace(LIVE, generation, LATEST_GENERATION)
