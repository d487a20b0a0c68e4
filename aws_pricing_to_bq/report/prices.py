"""The page about the price list: freshness, runs, changes, the largest moves and prices over time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from aws_pricing_to_bq.dataset.runs import recent_runs
from aws_pricing_to_bq.dataset.snapshots import holdings
from aws_pricing_to_bq.dataset.tables import OPEN
from aws_pricing_to_bq.dataset.views import as_sent
from aws_pricing_to_bq.names import Names, some
from aws_pricing_to_bq.prices import changes
from aws_pricing_to_bq.prices.answer import Row
from aws_pricing_to_bq.report import charts, text
from aws_pricing_to_bq.report.page import require_page_path, write_page
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered
from aws_pricing_to_bq.warehouse.conditions import one_of
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

# These bound the page, however much has changed.
_RUNS, _DAYS, _SERVICES, _MOVES, _MOVES_PER_SERVICE, _HISTORIES, _PERIODS = 14, 120, 15, 10, 4, 6, 300
_COUNTS = ("added", "removed", "repriced", "up", "down")


@metered()
def write_report(
    warehouse: Warehouse,
    out: Path | str,
    *,
    since: date | None = None,
    until: date | None = None,
    service: Names = None,
    region: Names = None,
) -> None:
    require_page_path(out := Path(out))
    window, now = changes.Window.read(warehouse, since, until, service, region), datetime.now(UTC)
    held = holdings(warehouse, window.places, window.parameters)
    counts = list(warehouse.query(SQL("counts", counts=changes.COUNTS, where=window.condition), window.parameters))
    moves = _moves(warehouse, window) if any(row["repriced"] for row in counts) else []
    cuts = [row for row in moves if row["new_price"] < row["old_price"]]
    rises = [row for row in moves if row["new_price"] > row["old_price"]]
    days = sorted({row["change_date"] for row in counts})
    drawn = [row for row in counts if row["change_date"] >= days[-_DAYS:][0]]
    by_day = ((row["change_date"], row["service_code"], _size(row)) for row in drawn)
    write_page(
        out,
        "prices.html",
        has_charts=bool(counts),
        scope=_scope(window, since, until),
        notes=[*window.notes, changes.APPROXIMATE] if any(row["is_approximate"] for row in counts) else window.notes,
        held=held,
        age=held["snapshot_date"] and (now.date() - held["snapshot_date"]).days,
        totals=_summed(counts),
        by_day=counts and charts.stacked_days(by_day, text.number, skips_empty_days=True),
        most_days=_DAYS,
        has_more_days=len(days) > _DAYS,
        by_service=_by_service(counts),
        cuts=cuts,
        rises=rises,
        moves_per_service=_MOVES_PER_SERVICE,
        histories=list(_histories(warehouse, cuts, rises, held["snapshot_date"] or now.date())),
        runs=list(recent_runs(warehouse, _RUNS)),
    )


def _scope(window: changes.Window, since: date | None, until: date | None) -> str:
    days = [f"{word} {day}" for word, day in (("from", since), ("until", until)) if day]
    where = f"{some(window.services, 6) or 'All loaded services'} in {some(window.regions, 6) or 'all loaded regions'}"
    return f"{where}, {' '.join(days)}" if days else where


def _size(counts: Row) -> int:
    return int(counts["added"] + counts["removed"] + counts["repriced"])


def _summed(rows: Sequence[Row], name: str = "") -> Row:
    latest = max((row["change_date"] for row in rows), default=None)
    return {kind: sum(row[kind] for row in rows) for kind in _COUNTS} | {"service_code": name, "change_date": latest}


def _by_service(counts: Sequence[Row]) -> list[Row]:
    grouped = defaultdict(list)
    for row in counts:
        grouped[row["service_code"]].append(row)
    services = sorted((_summed(rows, name) for name, rows in grouped.items()), key=_size, reverse=True)
    if len(rest := services[_SERVICES:]) < 2:
        return services
    return [*services[:_SERVICES], _summed(rest, f"{len(rest):,} other services")]


def _moves(warehouse: Warehouse, window: changes.Window) -> list[Row]:
    parameters = window.parameters | {"limit": _MOVES, "per_service": _MOVES_PER_SERVICE}
    return [
        row
        | {
            "described": "; ".join(filter(None, (changes.subject(row), changes.described(row)))) or row["rate_code"],
            "place": f"{row['service_code']} · {row['region_code']}",
            "per": "/".join(filter(None, (row["currency"], row["unit"]))),
        }
        for row in warehouse.query(SQL("moves", feed=window.feed, where=window.condition), parameters)
    ]


def _rate(row: Row) -> tuple[str, ...]:
    """Prices in another currency or per another unit do not belong on the same line."""
    names = (row[name] for name in ("service_code", "region_code", "offer_type", "rate_code", "currency"))
    return (*names, (row["unit"] or "").lower())


def _histories(
    warehouse: Warehouse, cuts: Sequence[Row], rises: Sequence[Row], last_day: date
) -> Iterator[tuple[Row, charts.Figure]]:
    rates: dict[tuple[str, ...], Row] = {}
    for move in _varied([*filter(None, chain.from_iterable(zip_longest(cuts, rises)))]):
        if len(rates) < _HISTORIES:
            rates.setdefault(_rate(move), move)
    if not rates:
        return
    parameters: dict[str, Any] = {"limit": _PERIODS}
    columns = ("service_code", "region_code", "sku", "rate_code")
    where = " AND ".join(one_of(name, {move[name] for move in rates.values()}, parameters) for name in columns)
    steps = defaultdict(list)
    for period in warehouse.query(as_sent(SQL("periods"), where), parameters):
        begin, price = period["valid_from"], period["price_per_unit"]
        end = max(last_day, begin) + timedelta(days=1) if period["valid_to"] == OPEN else period["valid_to"]
        steps[_rate(period)].append(charts.Step(begin, end, price, text.price(price), period["is_archived"]))
    yield from ((move, charts.steps(steps[rate])) for rate, move in rates.items() if steps[rate])


def _varied(moves: Sequence[Row]) -> list[Row]:
    """Each service's first, then each one's second, and so on."""
    services = [move["service_code"] for move in moves]
    return [moves[at] for at in sorted(range(len(moves)), key=lambda at: services[:at].count(services[at]))]
