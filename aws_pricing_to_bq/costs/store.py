"""Reads what the warehouse has of the bill, and changes it: lines and models in one transaction."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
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
) -> bool:
    """Replace the periods of `new` with the files at `uris`, and update the models. False if nothing had changed."""
    every_table, prices = definitions(preferences), price_generation(warehouse)
    every_statement = list(models.statements(preferences))
    layout = sha256(repr((every_table, every_statement)).encode()).hexdigest()[:16]
    is_new_layout = layout != stored.layout or bool(warehouse.missing(every_table))
    is_all_stale = is_new_layout or (preferences, prices) != (stored.preferences, stored.price_generation)
    if not (new or is_all_stale):
        return False
    if is_new_layout:
        warehouse.define(every_table)
    periods = {part.period for part in new}
    parts = [*new, *(part for part in stored.parts if part.period not in periods)]
    all_months, new_months = (sorted({part.date_month for part in each}) for each in (parts, new))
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
        "last_day": max((part.last_date for part in parts if part.last_date), default=None),
    }
    statements = [SQL("store/lock")]
    with ExitStack() as stack:
        if new:
            lines = replace(tables.line_items(preferences), name=f"cur_staged_{run_id}")
            stack.enter_context(warehouse.staged(lines, uris))
            period = SQL("store/period")
            statements.append(SQL("store/replace", columns=lines.column_list, staged=lines.name, period=period))
        if parts:
            skipped = [Rebuilt.WITH_LINES] * (not parameters["line_months"])
            skipped += [Rebuilt.WITH_PRICES] * (not is_all_stale and bool(stored.parts))
            statements += models.statements(preferences, has_prices=bool(prices), skipped=skipped)
        warehouse.execute(statements, parameters)
    return True


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
