"""What a quantity of any usage costs, through its tiers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal, localcontext
from functools import cache
from pathlib import Path
from typing import Any

from aws_pricing_to_bq.dataset.aws_names import REGION_PREFIX
from aws_pricing_to_bq.dataset.snapshots import File
from aws_pricing_to_bq.dataset.views import as_sent, tier_costs
from aws_pricing_to_bq.errors import PricingError, UnknownNameError, UsageError
from aws_pricing_to_bq.names import folded, some
from aws_pricing_to_bq.prices.answer import Answer, Row
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.prices.lookalikes import attribute, distinguishing_attributes
from aws_pricing_to_bq.prices.quote_lines import Line, read_lines
from aws_pricing_to_bq.typed_input.numbers import read_quantity
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered
from aws_pricing_to_bq.warehouse.conditions import within
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

_COLUMNS = ("service_code", "region_code", "usage_type", "operation", "quantity", "unit", "cost", "currency", "sku")
_PROBLEMS_SHOWN = 5
_CHOICES_SHOWN = 6


@metered()
def quote(
    warehouse: Warehouse,
    *,
    service: str,
    region: str,
    usage_type: str,
    quantity: Decimal | int | float | str,
    operation: str | None = None,
    sku: str | None = None,
    as_of: date | str | None = None,
) -> Answer:
    """One row, with the on-demand `cost` of the quantity."""
    line = Line(None, service, region, usage_type, read_quantity(str(quantity)), operation or "", sku or "")
    coverage = Coverage.read(warehouse, as_of)
    rows, files = _priced(warehouse, coverage, [line])
    return Answer.of(_COLUMNS, rows, coverage.notes(files))


@metered()
def quote_file(warehouse: Warehouse, path: Path | str, *, as_of: date | str | None = None) -> Answer:
    """One row for each line of a CSV file, in its order. If a line cannot be priced, none is."""
    lines, remarks = read_lines(Path(path))
    coverage = Coverage.read(warehouse, as_of)
    rows, files = _priced(warehouse, coverage, lines)
    tiered = Counter((row["region_code"], row["sku"], row["usage_type"]) for row in rows if row["tiers"] > 1)
    if repeated := [usage_type for (_, _, usage_type), times in tiered.items() if times > 1]:
        remarks.append(f"Each line of {some(repeated)} starts at the first tier; add them up for one account's cost.")
    return Answer.of(_COLUMNS, rows, [*coverage.notes(files), *remarks, _total(rows)])


def _priced(warehouse: Warehouse, coverage: Coverage, lines: Sequence[Line]) -> tuple[list[Row], list[File]]:
    problems = _Problems()

    @cache
    def file_of(service: str, region: str) -> File:
        services, regions = coverage.services(service), coverage.regions(region)
        if len(services) != 1 or len(regions) != 1:
            raise UsageError("a quote needs one service and one region")
        return coverage.require(services, regions)[0]

    files: dict[Line, File] = {}
    for line in lines:
        with problems.of(line):
            files[line] = file_of(line.service, line.region)
    problems.raise_any()

    parameters: dict[str, Any] = {"as_of": coverage.day, "region_prefix": f"^{REGION_PREFIX}"}
    parameters["usage_types"] = sorted({_bare(line.usage_type) for line in lines})
    place = {file.service_code for file in files.values()}, {file.region_code for file in files.values()}
    listed = [
        sku for (sku,) in warehouse.query(as_sent(SQL("usage_skus"), within(parameters, *place)), parameters).tuples
    ]
    where = within(parameters, *place, listed)
    sql = "SELECT service_code, region_code, sku, usage_type, operation, attributes FROM aws_usage_prices_as_of(@as_of)"
    candidates: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    for row in warehouse.query(as_sent(sql, where), parameters) if listed else ():
        candidates[row["service_code"], row["region_code"], _bare(row["usage_type"] or "")][row["sku"]] = row
    skus: dict[Line, str] = {}
    for line, file in files.items():
        with problems.of(line):
            alike = _with_usage_type(line, list(candidates[(*file[:2], _bare(line.usage_type))].values()))
            if not alike:
                raise _unknown_usage_type(warehouse, coverage, file, line)
            skus[line] = _the_sku(line, alike)
    problems.raise_any()

    parameters["lines"] = [f"{line.quantity:f} {sku}" for line, sku in skus.items()]
    costs: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in warehouse.query(as_sent(tier_costs(SQL("tiers_of_lines")), where), parameters):
        costs[row["service_code"], row["region_code"], row["sku"], row["quantity"]].append(row)
    rows = []
    for line, file in files.items():
        with problems.of(line):
            rows.append(_the_cost(line, costs[(*file[:2], skus[line], line.quantity)]))
    problems.raise_any()
    return rows, list(set(files.values()))


class _Problems:
    """Gathers what is wrong with the first few lines, so that one run shows them together."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    @contextmanager
    def of(self, line: Line) -> Iterator[None]:
        try:
            yield
        except PricingError as error:
            if line.number is None:
                raise
            self._messages.append(f"line {line.number}: {error}")
        if len(self._messages) == _PROBLEMS_SHOWN:
            self._messages.append("later lines were not checked")
            self.raise_any()

    def raise_any(self) -> None:
        if self._messages:
            raise PricingError(" | ".join(self._messages))


def _bare(usage_type: str) -> str:
    return re.sub(f"^{REGION_PREFIX}", "", usage_type.strip().lower())


def _with_usage_type(line: Line, rows: list[Row]) -> list[Row]:
    """The region's prefix may be left out, but another region's is a mistake."""
    wanted = line.usage_type.strip().lower()
    exact = [row for row in rows if row["usage_type"].lower() == wanted]
    return exact or (rows if wanted == _bare(wanted) else [])


def _unknown_usage_type(warehouse: Warehouse, coverage: Coverage, file: File, line: Line) -> PricingError:
    parameters: dict[str, Any] = {"as_of": coverage.day}
    where = within(parameters, [file.service_code], [file.region_code])
    sql = "SELECT DISTINCT usage_type FROM aws_usage_prices_as_of(@as_of) WHERE usage_type IS NOT NULL"
    known = [name for (name,) in warehouse.query(as_sent(sql, where), parameters).tuples]
    return UnknownNameError(f"usage type of {file.service_code} in {file.region_code}:", line.usage_type, known)


def _the_sku(line: Line, rows: list[Row]) -> str:
    for column, wanted in (("operation", line.operation.strip()), ("sku", line.sku.strip())):
        if not (kept := [row for row in rows if not wanted or (row[column] or "").lower() == wanted.lower()]):
            others = some((row[column] or "none" for row in rows), _CHOICES_SHOWN)
            raise PricingError(f"{line.usage_type} has no {column} {wanted!r}; it has {others}")
        rows = kept
    if len(rows) == 1:
        return str(rows[0]["sku"])
    column = "operation" if len({row["operation"] for row in rows if row["operation"]}) == len(rows) else "sku"
    distinguishing = [name for name in distinguishing_attributes([rows]) if name != column]
    choices = (
        f"{row[column]} ({' / '.join(filter(None, (attribute(row, name) for name in distinguishing)))})" for row in rows
    )
    how = f"--{column}" if line.number is None else f"the column {column}"
    listed = some((choice.removesuffix(" ()") for choice in choices), _CHOICES_SHOWN)
    raise PricingError(f"{line.usage_type} matches {len(rows)} SKUs; {how} would settle it: {listed}")


def _the_cost(line: Line, rows: list[Row]) -> Row:
    if len(rows) != 1:
        raise PricingError(f"{line.usage_type} has {len(rows)} on-demand terms; `search` shows their prices")
    (row,) = rows
    if row["cost"] is None:
        raise PricingError(f"the tiers of {line.usage_type} do not price {line.quantity:f}; `search` shows them")
    if line.unit and folded(line.unit) != folded(row["unit"] or ""):
        raise PricingError(f"{line.usage_type} is priced in {row['unit']}, not {line.unit}; convert the quantity")
    return row


def _total(rows: Sequence[Row]) -> str:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    with localcontext(prec=60):
        for row in rows:
            totals[row["currency"]] += row["cost"]
        return f"Total: {' and '.join(f'{total.normalize():f} {currency}' for currency, total in totals.items())}."
