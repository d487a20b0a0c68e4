"""The page about the bill. Each currency has its own part, since amounts in two are never added."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from aws_pricing_to_bq.costs.answers.notes import account_names, missing
from aws_pricing_to_bq.costs.answers.questions import Question
from aws_pricing_to_bq.costs.answers.show import ask
from aws_pricing_to_bq.errors import NotLoadedError
from aws_pricing_to_bq.report import charts, text
from aws_pricing_to_bq.report.page import require_page_path, write_page
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered

Row = dict[str, Any]

# These bound the page, however large the bill.
_DAYS, _MONTHS, _ROWS, _CURRENCIES = 90, 13, 10, 5


@metered()
def write_bill_report(warehouse: Warehouse, out: Path | str) -> None:
    require_page_path(out := Path(out))
    asked = {
        "services": ask(warehouse, Question.services),
        "daily": ask(warehouse, Question.daily, days=_DAYS),
        "iceberg": ask(warehouse, Question.iceberg),
        "movers": ask(warehouse, Question.movers),
        "unused": ask(warehouse, Question.unused),
        "buying": ask(warehouse, Question.buying),
    }
    names = account_names(warehouse)
    by_currency: dict[str, dict[str, list[Row]]] = defaultdict(lambda: {name: [] for name in asked})
    for name, rows in asked.items():
        for row in rows:
            if names.get(account := row.get("account_id", ""), "Unknown") != "Unknown":
                row["account_id"] = f"{names[account]} ({account})"
            by_currency[row["currency_code"] or ""][name].append(row)
    parts = [_part(currency, rows) for currency, rows in by_currency.items() if rows["services"]]
    if not parts:
        raise NotLoadedError("the loaded bill has no lines; run `aws-pricing-to-bq cur load`")
    notes = missing(warehouse)
    if len(parts) > _CURRENCIES:
        notes.append(f"The bill has {len(parts):,} currencies, and the page shows {_CURRENCIES}.")
    write_page(
        out, "bill.html", has_charts=True, is_private=True, notes=notes, parts=parts[:_CURRENCIES], most_rows=_ROWS
    )


def _part(currency: str, rows: Mapping[str, list[Row]]) -> Row:
    months = sorted({row["date_month"] for row in rows["services"]})
    # The latest month is usually still arriving, so the one before it stands beside it.
    recent = months[-2:]
    daily = ((row["date"], row["product_code"] or "", row["cost"] or 0) for row in rows["daily"])
    iceberg = [row for row in rows["iceberg"] if row["date_month"] >= months[-_MONTHS:][0]]
    unused, buying = ([row for row in rows[name] if row["date_month"] in recent] for name in ("unused", "buying"))

    def written(amount: Decimal) -> str:
        return f"{text.money(Decimal(amount))} {currency}"

    return {
        "currency": currency,
        "months": recent,
        "costs": [_total(rows["services"], "cost", month) for month in recent],
        "unused_cost": _total(unused, "unused_cost", recent[-1]) or Decimal(),
        "max_saving": _total(buying, "max_saving", recent[-1]),
        "last_day": max((row["date"] for row in rows["daily"]), default=None),
        "daily": rows["daily"] and charts.stacked_days(daily, written),
        "iceberg": iceberg and charts.iceberg(map(_iceberg_amount, iceberg), written),
        "iceberg_lines": {kind: _iceberg_lines(iceberg, kind, recent) for kind in ("Net Charges", "Discounts")},
        "movers": [row | {"split": _split(row)} for row in rows["movers"] if round(row["delta_3"] or 0, 2)][:_ROWS],
        "unused": _largest(unused, "unused_cost"),
        "buying": _largest(buying, "cost"),
    }


def _total(rows: Iterable[Row], column: str, month: date) -> Decimal | None:
    amounts = [row[column] for row in rows if row["date_month"] == month and row[column] is not None]
    return sum(amounts, Decimal()) if amounts else None


def _iceberg_amount(row: Row) -> tuple[date, str, Decimal]:
    return row["date_month"], row["iceberg_bill_line"], row["iceberg_cost"]


def _iceberg_lines(rows: Sequence[Row], kind: str, months: Sequence[date]) -> list[tuple[str, list[Decimal | None]]]:
    """Each line's amount by month, and last their total."""
    shown = [row for row in rows if row["iceberg_type"] == kind and row["date_month"] in months]
    lines = defaultdict(list)
    for row in sorted(shown, key=lambda row: -abs(row["iceberg_cost"])):
        lines[row["iceberg_bill_line"]].append(row)
    groups = [*lines.items(), ("", shown)] if shown else []
    return [(name, [_total(group, "iceberg_cost", month) for month in months]) for name, group in groups]


def _split(mover: Row) -> list[str]:
    """What tells a service's movers apart: these two, and the account or tags that the user chose."""
    names = list(mover)
    return [str(mover[name]) for name in names[names.index("operation") : names.index("currency_code")] if mover[name]]


def _largest(rows: Iterable[Row], column: str) -> list[Row]:
    largest = sorted(rows, key=lambda row: row[column], reverse=True)[:_ROWS]
    return sorted(largest, key=lambda row: row["date_month"], reverse=True)
