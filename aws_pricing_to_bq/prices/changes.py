"""Questions to the change feed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from aws_pricing_to_bq.errors import UnknownNameError, UsageError
from aws_pricing_to_bq.names import Names, split
from aws_pricing_to_bq.pricelist.files import SAVINGS_PLAN
from aws_pricing_to_bq.prices.answer import Answer
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered
from aws_pricing_to_bq.warehouse.conditions import one_of
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

CHANGE_TYPES = ("added", "removed", "repriced")
APPROXIMATE = "Some changes come from AWS's archive, which is about monthly, so their dates are approximate."
COUNTS = SQL("change_counts")


@dataclass(frozen=True)
class Window:
    """The days, services and regions that are asked about."""

    services: Sequence[str]
    regions: Sequence[str]
    places: str  # a condition on service_code and region_code
    parameters: dict[str, Any]
    notes: Sequence[str]  # which snapshot is the latest, and what is stale

    @property
    def condition(self) -> str:
        return f"change_date BETWEEN @since AND @until AND {self.places}"

    @classmethod
    def read(
        cls, warehouse: Warehouse, since: date | None, until: date | None, service: Names, region: Names
    ) -> "Window":
        if since and until and since > until:
            raise UsageError(f"--since {since} is after --until {until}")
        coverage = Coverage.read(warehouse, None, needs_day=False)
        services, regions = _services(coverage, service), coverage.regions(region)
        files = coverage.of(services, regions) + coverage.of(services, regions, SAVINGS_PLAN)
        parameters: dict[str, Any] = {"since": since or date.min, "until": until or date.max}
        places = f"{one_of('service_code', services, parameters)} AND {one_of('region_code', regions, parameters)}"
        return cls(services, regions, places, parameters, list(coverage.notes(files)))


def _services(coverage: Coverage, names: Names) -> list[str]:
    """A Savings Plan's code may be named too."""
    plans = {file.service_code.lower(): file.service_code for file in coverage.of(kind=SAVINGS_PLAN)}
    return [plans.get(name.lower()) or coverage.services(name)[0] for name in split(names)]


@contextmanager
def stream_changes(
    warehouse: Warehouse,
    *,
    since: date | None = None,
    until: date | None = None,
    service: Names = None,
    region: Names = None,
    change_type: Names = None,
    limit: int | None = None,
) -> Iterator[Answer]:
    """The newest day first, and in it the largest moves. The notes are complete once the rows have been read."""
    kinds = [name.lower() for name in split(change_type)]
    if unknown := next((kind for kind in kinds if kind not in CHANGE_TYPES), None):
        raise UnknownNameError("change type", unknown, CHANGE_TYPES)
    window = Window.read(warehouse, since, until, service, region)
    parameters, notes = window.parameters | {"limit": (limit or 0) + 1}, list(window.notes)
    where = f"{window.condition} AND {one_of('change_type', kinds, parameters)}"

    def noted(tuples: Iterable[Sequence[Any]], is_approximate: int) -> Iterator[Sequence[Any]]:
        count = 0
        for count, row in enumerate(tuples, 1):
            if limit and count > limit:
                notes.append(f"These are the first {limit:,} changes; --limit 0 gives all.")
                return
            if row[is_approximate] and APPROXIMATE not in notes:
                notes.append(APPROXIMATE)
            yield row
        if not count:
            notes.append("No changes match. A first load has none; `backfill` adds the days before it.")

    with warehouse.stream(SQL("change_list", where=where, limit="LIMIT @limit" if limit else ""), parameters) as rows:
        yield Answer(rows.columns, noted(rows.tuples, rows.columns.index("is_approximate")), notes)


@metered()
def changes(
    warehouse: Warehouse,
    *,
    since: date | None = None,
    until: date | None = None,
    service: Names = None,
    region: Names = None,
    change_type: Names = None,
    limit: int | None = None,
) -> Answer:
    """Rows of `aws_pricing_changes`: the newest day first, and in it the largest moves."""
    with stream_changes(
        warehouse, since=since, until=until, service=service, region=region, change_type=change_type, limit=limit
    ) as answer:
        return Answer(answer.columns, list(answer.tuples), answer.notes)


def described(change: Mapping[str, Any]) -> str:
    """AWS's description, and what it leaves out: the usage that a Savings Plan discounts, a moved tier or unit."""
    parts = [change["description"], change["discounted_usage_type"]]
    if change["change_type"] == "repriced":
        old, new = (_tier(change[f"{age}_starting_range"], change[f"{age}_ending_range"]) for age in ("old", "new"))
        if old != new:
            parts.append(f"tier was {old}, now {new}")
        if change["old_unit"] and change["old_unit"].lower() != (change["unit"] or "").lower():
            parts.append(f"was per {change['old_unit']}")
    return "; ".join(filter(None, parts))


def _tier(start: Decimal | None, end: Decimal | None) -> str:
    return f"{(start or Decimal()).normalize():,f} {'and up' if end is None else f'to {end.normalize():,f}'}"


def summary(warehouse: Warehouse, day: date) -> str:
    """One line on what that day's loads found."""
    counts = warehouse.query(SQL("change_summary", counts=COUNTS), {"day": day}).one()
    if not any(counts.values()):
        return f"no price changes on {day}"
    moves = "{repriced:,} repriced ({up:,} up, {down:,} down), {added:,} added, {removed:,} removed".format(**counts)
    return f"price changes on {day}: {moves}"
