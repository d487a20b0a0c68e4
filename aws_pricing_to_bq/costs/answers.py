"""The first questions about a loaded bill. Amounts of different currencies are never added, and shares are of 1."""

from collections import Counter

from aws_pricing_to_bq.costs import store
from aws_pricing_to_bq.costs.models import SQL
from aws_pricing_to_bq.errors import NotLoadedError
from aws_pricing_to_bq.warehouse import Parameters, Warehouse
from aws_pricing_to_bq.warehouse.rows import Rows


def services(warehouse: Warehouse) -> Rows:
    """Net amortised cost by month and service, newest and largest first."""
    return _ask(warehouse, "services")


def daily_cost(warehouse: Warehouse, days: int = 90) -> Rows:
    """The cost of usage by day and service, up to the latest day with any. Unused commitments are not in it."""
    return _ask(warehouse, "daily_cost", {"days": days, "last_day": store.last_day_of(store.read(warehouse).parts)})


def iceberg(warehouse: Warehouse) -> Rows:
    """What was paid and what was avoided, by month."""
    return _ask(warehouse, "iceberg")


def movers(warehouse: Warehouse, limit: int | None = None) -> Rows:
    """The largest changes of the last full week against the three before."""
    split = "".join(f"{name}, " for name in store.read(warehouse).preferences.mover_columns)
    return _ask(warehouse, "movers", {"limit": limit}, split=split, limit="LIMIT @limit" if limit else "")


def unused_commitments(warehouse: Warehouse) -> Rows:
    """Reservations and Savings Plans that were not used up, by month."""
    return _ask(warehouse, "unused_commitments")


def buying_options(warehouse: Warehouse) -> Rows:
    """On-demand cost that could be bought more cheaply, with the savings where the price list gives them."""
    return _ask(warehouse, "buying_options")


def list_against_paid(warehouse: Warehouse) -> Rows:
    """By month and service."""
    return _ask(warehouse, "list_against_paid")


def above_list(warehouse: Warehouse) -> Rows:
    """On-demand usage that was billed above the price recorded on its day, largest excess first."""
    return _ask(warehouse, "above_list")


def price_effects(warehouse: Warehouse) -> Rows:
    """What each price change does to a month of this bill's usage, newest first."""
    return _ask(warehouse, "price_effects")


def missing(warehouse: Warehouse) -> list[str]:
    """Sentences on what the answers lack, and how to get it."""
    months = list(_ask(warehouse, "coverage"))
    stored, prices = store.read(warehouse), store.price_generation(warehouse)
    notes = []
    if not prices:
        notes.append(
            "No prices are loaded, so list prices, savings and instance specifications are missing; "
            "run `aws-pricing-to-bq load`, then `aws-pricing-to-bq cur refresh`."
        )
    elif prices != stored.price_generation:
        notes.append("The price list has changed since the models were built; run `aws-pricing-to-bq cur refresh`.")
    elif thin := [row for row in months if row["cost"] and row["matched_cost"] * 10 < row["cost"] * 9]:
        shares = (f"{row['matched_cost'] / row['cost']:.0%} in {_named(row)}" for row in reversed(thin[-3:]))
        notes.append(
            f"The price list matches only part of the usage cost: {', '.join(shares)}. Spot and Marketplace have no "
            "list price; for days before the first `load`, `aws-pricing-to-bq backfill` adds prices."
        )
    if tags := dict(zip(stored.preferences.tag_columns, stored.preferences.tags, strict=True)):
        counts = warehouse.query(
            f"SELECT {', '.join(f'COUNT({name}) AS {name}' for name in tags)} FROM cur_daily"
        ).one()
        if unused := ", ".join(repr(tag) for name, tag in tags.items() if not counts[name]):
            notes.append(
                f"No line has the tag {unused}; check its spelling, and that it is activated for cost allocation."
            )
    excess: Counter[str] = Counter()
    for part in stored.parts:
        excess[f"{part.date_month:%Y-%m}"] += 2 * part.multi_day_cnt - part.record_cnt
    if coarse := sorted(+excess):
        notes.append(
            f"The report of {', '.join(coarse)} has no daily lines: its cost falls on the month's first day, and "
            "movers, price effects and steady usage leave it out. Export it with hourly or daily granularity."
        )
    if provisional := sorted({f"{row['date_month']:%Y-%m}" for row in months if row["is_provisional"]}):
        notes.append(f"AWS has not invoiced all of {', '.join(provisional)}, so those amounts may still change.")
    return notes


def _ask(warehouse: Warehouse, name: str, parameters: Parameters | None = None, **fragments: str) -> Rows:
    try:
        return warehouse.query(SQL(f"answers/{name}", **fragments), parameters)
    except NotLoadedError as error:
        raise NotLoadedError(store.NO_BILL) from error


def _named(row: dict[str, object]) -> str:
    return f"{row['date_month']:%Y-%m}" + ("" if row["currency_code"] == "USD" else f" ({row['currency_code']})")
