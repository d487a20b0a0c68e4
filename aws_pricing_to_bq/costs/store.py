"""Reads what the warehouse has of the bill, and changes it: lines and models in one transaction."""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from typing import Any

import msgspec

from aws_pricing_to_bq.costs import models, tables
from aws_pricing_to_bq.costs.models import SQL, Rebuilt
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.errors import NotLoadedError, PricingError
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Table

FORMAT_VERSION = 1
NO_BILL = "no bill is loaded yet; run `aws-pricing-to-bq cur load SOURCE` first"

Period = tuple[str, date]  # the payer, or '' where the report has none, and the month


class Part(msgspec.Struct, frozen=True):
    """What one file holds of one billing period: a row of `cur_deliveries`."""

    payer_account_id: str | None
    date_month: date
    layout: str
    record_cnt: int
    unblended_cost: Decimal
    last_date: date | None
    has_net: bool
    multi_day_cnt: int
    account_ids: str  # with spaces between them
    invoice_ids: str = ""  # likewise. They are not stored with the file
    delivery: str = ""
    file: str = ""
    stamp: str = ""
    file_periods: int = 1

    @property
    def period(self) -> Period:
        return self.payer_account_id or "", self.date_month


@dataclass(frozen=True)
class Stored:
    generation: int = 0
    layout: str = ""
    price_generation: int = 0
    preferences: Preferences = field(default_factory=Preferences)
    parts: Sequence[Part] = ()


def by_period(parts: Iterable[Part]) -> dict[Period, list[Part]]:
    """In the order of the months."""
    periods = defaultdict(list)
    for part in parts:
        periods[part.period].append(part)
    return dict(sorted(periods.items(), key=lambda item: item[0][::-1]))


def last_day_of(parts: Iterable[Part]) -> date | None:
    """The last day with usage. A line that is dated after its period, or a period in the future, does not move it."""
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    return max(
        (
            min(part.last_date, part.date_month.replace(day=monthrange(part.date_month.year, part.date_month.month)[1]))
            for part in parts
            if part.last_date and part.date_month <= tomorrow
        ),
        default=None,
    )


def read(warehouse: Warehouse) -> Stored:
    try:
        row = next(iter(warehouse.query("SELECT * FROM cur_format")), None)
    except NotLoadedError:
        row = None
    if not row:
        return Stored()
    if row["format_version"] > FORMAT_VERSION:
        raise PricingError(
            f"the bill has stored format {row['format_version']} and this release knows {FORMAT_VERSION}; "
            "upgrade aws-pricing-to-bq"
        )
    parts = [msgspec.convert(part, Part) for part in warehouse.query("SELECT * FROM cur_deliveries")]
    preferences = msgspec.json.decode(row["preferences"], type=Preferences)
    return Stored(row["generation"], row["layout"], row["price_generation"], preferences, parts)


def invoice_ids(warehouse: Warehouse) -> dict[Period, list[str]]:
    found = defaultdict(list)
    sql = "SELECT DISTINCT payer_account_id, date_month, invoice_id FROM cur_kinds WHERE invoice_id IS NOT NULL"
    with suppress(NotLoadedError):
        for payer, month, invoice_id in warehouse.query(sql).tuples:
            found[payer or "", month].append(invoice_id)
    return found


def price_generation(warehouse: Warehouse) -> int:
    """Rises with each change of the price list. 0 means that none is loaded."""
    try:
        return int(warehouse.query(SQL("store/price_generation")).one()["generation"])
    except NotLoadedError:
        return 0


def definitions(preferences: Preferences) -> list[Table]:
    made = (model.table for model in models.models(preferences))
    return [tables.DELIVERIES, tables.line_items(preferences), *made, tables.FORMAT]


def publish(
    warehouse: Warehouse,
    stored: Stored,
    preferences: Preferences,
    new: Sequence[Part],
    uris: Sequence[str],
    run_id: str,
    *,
    removed: Collection[Period] = (),
) -> bool:
    """Replace the periods of `new` with the files at `uris`, and update the models. False if nothing had changed."""
    warehouse.make_private()
    every_table, prices = definitions(preferences), price_generation(warehouse)
    every_statement = list(models.statements(preferences))
    layout = sha256(repr((every_table, every_statement)).encode()).hexdigest()[:16]
    is_new_layout = layout != stored.layout or bool(warehouse.missing(every_table))
    is_all_stale = is_new_layout or (preferences, prices) != (stored.preferences, stored.price_generation)
    if not (new or removed or is_all_stale):
        return False
    if is_new_layout:
        warehouse.define(every_table)
    periods = {*removed, *(part.period for part in new)}
    parts = [*new, *(part for part in stored.parts if part.period not in periods)]
    new_months = sorted({month for _, month in periods})
    all_months = sorted({*new_months, *(part.date_month for part in parts)})
    parameters: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "generation": stored.generation,
        "run_id": run_id,
        "layout": layout,
        "preferences": _json(preferences),
        "price_generation": prices,
        "accounts": _json(preferences.accounts),
        "parts": _json(new),
        "periods": [f"{payer} {month}" for payer, month in periods],
        "net_periods": ["", *{f"{part.period[0]} {part.date_month}" for part in new if part.has_net}],
        "line_months": all_months if is_new_layout else new_months,
        "months": all_months if is_all_stale else new_months,
        "last_day": last_day_of(parts),
    }
    statements = [SQL("store/lock")]
    if periods:
        statements.append(SQL("store/remove", period=SQL("store/period")))
    with ExitStack() as stack:
        if new:
            lines = replace(tables.line_items(preferences), name=f"cur_staged_{run_id}")
            stack.enter_context(warehouse.staged(lines, uris))
            period = SQL("store/period")
            statements.append(SQL("store/add", columns=lines.column_list, staged=lines.name, period=period))
        if all_months:
            skipped = [Rebuilt.WITH_LINES] * (not parameters["line_months"])
            skipped += [Rebuilt.WITH_PRICES] * (not is_all_stale and bool(stored.parts))
            statements += models.statements(preferences, has_prices=bool(prices), skipped=skipped)
        warehouse.execute(statements, parameters)
    return True


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
