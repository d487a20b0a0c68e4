"""What has happened to the prices since a reader last saw them."""

from datetime import date
from typing import NamedTuple

from aws_pricing_to_bq.dataset.periods import SQL
from aws_pricing_to_bq.dataset.snapshots import publications
from aws_pricing_to_bq.warehouse import Warehouse

_PER_PUBLICATION = 1_000_000_000  # as in price_generation.sql, which adds the days of the archive


class Updates(NamedTuple):
    first_day: date | None = None  # from it on, the prices or the files that a load checked may differ
    has_new_files: bool = False  # if not, the loads only confirmed what was there


def updates_between(warehouse: Warehouse, seen: int, current: int) -> Updates:
    """Both are values of `price_generation`. A load changes no day before its own; a backfill may change any."""
    if seen == current:
        return Updates()
    if not seen or current < seen or (current - seen) % _PER_PUBLICATION:
        return Updates(date.min, has_new_files=True)
    new = [each for each in publications(warehouse) if each.generation > seen // _PER_PUBLICATION]
    return Updates(min(each.snapshot_date for each in new), not all(each.is_unchanged for each in new))


def generation_is(parameter: str) -> str:
    """A condition by which a transaction sees that no load came between."""
    return f"({SQL('price_generation')}) = @{parameter}"
