"""Finds services, usage types and prices by words."""

from collections.abc import Collection
from datetime import date
from typing import Any

from aws_pricing_to_bq.dataset.aws_names import REGION_PREFIX
from aws_pricing_to_bq.dataset.views import as_sent
from aws_pricing_to_bq.errors import UsageError
from aws_pricing_to_bq.names import Names
from aws_pricing_to_bq.prices.answer import Answer, Row
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered
from aws_pricing_to_bq.warehouse.conditions import within
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

MAX_WORDS = 12
_COLUMNS = (
    *("service_code", "region_code", "usage_type", "operation", "starting_range", "ending_range"),
    *("price_per_unit", "currency", "unit", "description", "sku"),
)
_NAMES = ("usage_type", "service_code", "service_name", "product_family", "operation", "operating_system")
# By the name's shape, family.size: a condition on one column is applied as the table is read.
_IS_NO_EC2_TYPE = "instance_type IS NULL OR instance_type NOT LIKE '%.%' OR instance_type LIKE '%.%.%'"
_ATTRIBUTE_VALUES = """REGEXP_REPLACE(TO_JSON_STRING(attributes), '"[^"]*":', '')"""


@metered()
def search(
    warehouse: Warehouse,
    text: str,
    *,
    region: Names = None,
    service: Names = None,
    limit: int = 30,
    as_of: date | str | None = None,
) -> Answer:
    """The pay-as-you-go prices that have every word, in any letter case and as part of a longer one too."""
    words = list(dict.fromkeys(text.lower().split()))
    if not 0 < len(words) <= MAX_WORDS or limit < 1:
        raise UsageError(f"search takes 1 to {MAX_WORDS} words, and a limit of at least 1")
    coverage = Coverage.read(warehouse, as_of)
    services, regions = coverage.services(service), coverage.regions(region)
    files = coverage.require(services, regions)
    # The tables are clustered by service first, so only this skips the Savings Plans, and lets a region skip blocks.
    services = sorted({file.service_code for file in files})
    rows = _best(warehouse, words, {"as_of": coverage.day, "limit": limit + 1}, services, regions)
    matched = {row["service_code"] for row in rows}
    # A file that lacks the day might have matched, so it is named whatever its service.
    notes = list(coverage.notes([f for f in files if not (rows and f.has_day) or f.service_code in matched]))
    if len(rows) > limit:
        notes.append(
            f"These are the best {limit:,} matches; narrow with more words, --service or --region, or raise --limit."
        )
    if not rows:
        notes.append("No price has all of these words. Try fewer; EC2 instances are found by their type, as in m7g.")
    if not (rows or regions):
        notes.append("With --region, the products' attributes are searched too.")
    return Answer.of(_COLUMNS, rows[:limit], notes)


def _best(
    warehouse: Warehouse, words: list[str], parameters: dict[str, Any], services: list[str], regions: list[str]
) -> list[Row]:
    named = {f"word_{index}": word for index, word in enumerate(words)}
    parameters |= {"region_prefix": f"^{REGION_PREFIX}", **named}

    def each_word_in(*columns: str) -> str:
        return " AND ".join(f"({' OR '.join(_has(column, word) for column in columns)})" for word in named)

    def prices(services: Collection[str], regions: Collection[str], condition: str) -> list[Row]:
        sql = SQL("search", columns=", ".join(_COLUMNS), where=f"{is_no_variant} AND {condition}", order=order)
        return list(warehouse.query(as_sent(sql, within(parameters, services, regions)), parameters))

    # Nine products in ten are variants of an EC2 instance, and they would bury everything else.
    is_no_variant = f"({_IS_NO_EC2_TYPE} OR {' OR '.join(_has('instance_type', word) for word in named)})"
    is_named = each_word_in(*_NAMES)
    hits = " + ".join(f"IF({_has('usage_type', word)}, 1, 0)" for word in named)
    order = SQL("search_order", is_named=is_named, hits=hits)
    if regions:
        return prices(services, regions, each_word_in(*_NAMES, "description", _ATTRIBUTE_VALUES))
    # Products whose names have every word rank first. Where they fill the answer, only their files' rates are read.
    sql = SQL("search_files", where=f"{is_no_variant} AND {is_named}", order=order)
    best = list(warehouse.query(as_sent(sql, within(parameters, services)), parameters))
    if len(best) == parameters["limit"]:
        rows = prices({row["service_code"] for row in best}, {row["region_code"] for row in best}, is_named)
        if len(rows) == len(best):
            return rows
    return prices(services, (), each_word_in(*_NAMES, "description"))


def _has(column: str, parameter: str) -> str:
    return f"STRPOS(LOWER({column}), @{parameter}) > 0"
