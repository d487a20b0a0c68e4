"""What an instance costs, and every way to buy it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Unpack

from aws_pricing_to_bq.dataset.views import INSTANCE_SERVICES, as_sent
from aws_pricing_to_bq.errors import PricingError, UsageError
from aws_pricing_to_bq.names import Names, some, split
from aws_pricing_to_bq.pricelist.files import SAVINGS_PLAN
from aws_pricing_to_bq.prices.answer import Answer, Row
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.prices.lookalikes import attribute, distinguishing_attributes
from aws_pricing_to_bq.prices.selection import Selection, Selector, wanted_values
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered
from aws_pricing_to_bq.warehouse.conditions import one_of, within

_FITS_SHOWN = 20
_SERVICE_BY_PREFIX = {"db": "AmazonRDS", "cache": "AmazonElastiCache", "ml": "AmazonSageMaker"}
_PLAN_OF = {  # a word in the code of the Savings Plans that discount the service
    "AmazonEC2": "Compute",
    "AmazonSageMaker": "MachineLearning",
    **dict.fromkeys(("AmazonRDS", "AmazonElastiCache", "AmazonES"), "Database"),
}
_ALWAYS_SHOWN = ("databaseEdition", "deploymentOption", "component")
_IN_PRICE_COLUMNS = ("operatingSystem", "databaseEngine", "cacheEngine", "tenancy")
_HARDWARE = ("instance_type", "vcpus", "memory_gib", "gpus", "architecture")
_OPTION = ("term_type", "offering", "years", "purchase_option", "upfront", "hourly", "effective_hourly", "total")
_SAVING = ("saving", "saving_percent", "break_even_percent", "currency", "sku")


@metered()
def price(
    warehouse: Warehouse,
    instance_type: str | None = None,
    *,
    region: Names = None,
    min_vcpu: int | None = None,
    min_memory: Decimal | float | None = None,
    min_gpus: int | None = None,
    limit: int | None = None,
    as_of: date | str | None = None,
    **selector: Unpack[Selector],
) -> Answer:
    """On-demand prices, cheapest first: of one type in each region, or of the types that fit the minimums."""
    given = {"vcpus": min_vcpu, "memory_gib": min_memory, "gpus": min_gpus}
    least = {column: Decimal(str(value)) for column, value in given.items() if value is not None}
    instance_type, region = (instance_type or "").strip(), split(region)
    if not instance_type and not (least and region):
        raise UsageError("name an instance type, or give --region with --min-vcpu, --min-memory or --min-gpus")
    if not all(value.is_finite() for value in least.values()) or (limit is not None and limit < 1):
        raise UsageError("a minimum must be a number, and a limit at least 1")
    chosen = _selection(warehouse, as_of, instance_type, region, selector)
    rows = [
        row
        for row in chosen.rows(warehouse, "aws_instance_prices_as_of")
        # A price of 0 is billed some other way, so it is not the cheapest.
        if (instance_type or row["hourly"]) and all((row[column] or 0) >= value for column, value in least.items())
    ]
    if not rows:
        raise PricingError(f"nothing with a price has at least {', '.join(f'{v} {c}' for c, v in least.items())}")
    rows.sort(
        key=lambda row: (
            row["currency"] or "",
            row["hourly"] or 0,
            row["region_code"],
            row["instance_type"],
            row["sku"],
        )
    )
    shown = rows[: limit or (None if instance_type else _FITS_SHOWN)]
    distinguishing = [name for name in _add_distinguishing(rows) if name not in _IN_PRICE_COLUMNS]
    files = chosen.coverage.of({row["service_code"] for row in rows}, chosen.regions)
    notes = [*chosen.coverage.notes(files), *_cautions(rows)]
    if absent := set(chosen.regions) - {row["region_code"] for row in rows}:
        notes.append(f"Nothing matches in {some(absent)}.")
    if len(shown) < len(rows):
        notes.append(f"These are the cheapest {len(shown):,} of {len(rows):,}; --limit shows more.")
    columns = ["region_code", *_HARDWARE, "operating_system", "engine", "tenancy", *distinguishing]
    return Answer.of([*columns, "hourly", "monthly", "currency", "sku"], shown, notes)


@metered()
def compare(
    warehouse: Warehouse,
    instance_type: str,
    *,
    region: str,
    as_of: date | str | None = None,
    **selector: Unpack[Selector],
) -> Answer:
    """Every way to buy the instance in one region: on demand, then the commitments, cheapest first."""
    if len(regions := split(region)) != 1 or not instance_type.strip():
        raise UsageError("compare takes one instance type and one region")
    chosen = _selection(warehouse, as_of, instance_type.strip(), regions, selector)
    instances = {row["sku"]: row for row in chosen.rows(warehouse, "aws_instances_as_of")}
    services = {row["service_code"] for row in instances.values()}
    parameters: dict[str, Any] = {"as_of": chosen.coverage.day}
    plans = {file.service_code for file in chosen.coverage.of(regions=chosen.regions, kind=SAVINGS_PLAN)}
    of_plans = (
        f"{one_of('service_code', plans or services, parameters, 'plan')} AND {within(parameters, (), chosen.regions)}"
    )
    sql = f"SELECT {', '.join((*_OPTION, *_SAVING))} FROM aws_purchase_options_as_of(@as_of)"
    where = within(parameters, services, chosen.regions, instances)
    of_instances = f"{of_plans} AND {one_of('discounted_sku', instances, parameters)}"
    options = list(warehouse.query(as_sent(sql, where, plans=of_plans, plan_rates=of_instances), parameters))
    if not options:
        raise PricingError(f"{instance_type} is listed in {chosen.regions[0]}, but with no price")
    sold = [instances[sku] for sku in {option["sku"] for option in options}]
    distinguishing = _add_distinguishing(sold)
    rows = [instances[option["sku"]] | option for option in options]
    rows.sort(key=lambda row: ([row[name] or "" for name in distinguishing], row["sku"], *_option_order(row)))
    on_demand = [row for row in rows if row["term_type"] == "OnDemand"]
    notes = [*_commitment_notes(chosen, services), *_cautions(on_demand or sold)]
    return Answer.of([*distinguishing, *_OPTION, *_SAVING], rows, notes)


def _selection(
    warehouse: Warehouse, as_of: date | str | None, instance_type: str, region: Names, selector: Selector
) -> Selection:
    wanted, coverage = wanted_values(selector), Coverage.read(warehouse, as_of)
    services = coverage.services(selector.get("service")) or _likely_services(instance_type.lower(), wanted)
    if others := set(services) - set(INSTANCE_SERVICES):
        raise UsageError(f"instances are known for {', '.join(INSTANCE_SERVICES)}; for {min(others)}, use `search`")
    return Selection(coverage, services, coverage.regions(region), instance_type, wanted, not selector.get("all_skus"))


def _likely_services(instance_type: str, wanted: dict[str, str]) -> list[str]:
    """The name says which service to read, and so which clusters."""
    if not instance_type:
        return ["AmazonRDS", "AmazonElastiCache"] if "engine" in wanted else ["AmazonEC2"]
    if service := _SERVICE_BY_PREFIX.get(instance_type.partition(".")[0]):
        return [service]
    return ["AmazonES"] if instance_type.endswith("search") else ["AmazonEC2", "AmazonRedshift"]


def _alike(rows: Sequence[Row]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["region_code"], row["instance_type"]].append(row)
    return list(groups.values())


def _add_distinguishing(rows: Sequence[Row]) -> list[str]:
    """Gives the rows a column for each attribute that tells look-alikes apart, and returns their names."""
    usual = [name for name in _ALWAYS_SHOWN if any(attribute(row, name) for row in rows)]
    names = list(dict.fromkeys([*distinguishing_attributes(_alike(rows)), *usual]))
    for row in rows:
        for name in names:
            row.setdefault(name, attribute(row, name))
    return names


def _cautions(rows: Sequence[Row]) -> Iterator[str]:
    if any(len(group) > 1 for group in _alike(rows)):
        keys = ", ".join(distinguishing_attributes(_alike(rows))) or "sku"
        yield f"Several SKUs match, which differ in {keys}; choose with --where KEY=VALUE."
    if any(row.get("hourly") == 0 for row in rows):
        yield "An on-demand price of 0 is billed some other way: with its host, reservation or Capacity Block."


def _option_order(row: Row) -> tuple[Any, ...]:
    names = [str(row[name]) for name in ("term_type", "offering", "years", "purchase_option")]
    return row["term_type"] != "OnDemand", row["currency"] or "", row["effective_hourly"] or 0, names


def _commitment_notes(chosen: Selection, services: set[str]) -> Iterator[str]:
    coverage = chosen.coverage
    files = coverage.of(services, chosen.regions)
    words = [_PLAN_OF[service] for service in services if service in _PLAN_OF]
    in_region = coverage.of(regions=chosen.regions, kind=SAVINGS_PLAN)
    plans = [file for file in in_region if any(word in file.service_code for word in words)]
    yield from coverage.notes([*files, *plans])
    if any(file.lacks_reserved for file in files):
        yield "Reserved terms were left out of this snapshot by AWS_INCLUDE_RESERVED=false."
    if words and not any(file.has_day for file in plans):
        yield f"No Savings Plans of this service are loaded for {chosen.regions[0]}."
