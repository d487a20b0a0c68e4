"""An item that is an instance type, priced by `price` or `compare`."""

from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal

from aws_pricing_to_bq.errors import PricingError, UsageError
from aws_pricing_to_bq.names import some
from aws_pricing_to_bq.prices.answer import Row
from aws_pricing_to_bq.prices.estimates.costs import ON_DEMAND, SPOT, YEARS, Cost, Missing, Priced
from aws_pricing_to_bq.prices.estimates.items import MONTH_HOURS, Item
from aws_pricing_to_bq.prices.instances import compare, price
from aws_pricing_to_bq.prices.selection import NotInRegionError
from aws_pricing_to_bq.warehouse import Warehouse

_AMOUNTS = ("hourly", "monthly", "effective_hourly", "license_hourly", "not_included", "unusual", "sku")


def instance_cost(
    warehouse: Warehouse, item: Item, region: str, terms: Collection[str], as_of: date | None
) -> Priced | Missing:
    hours, where = item.quantity_in("Hrs"), dict(item.selectors)
    service = where.pop("service", None)
    if item.is_multi_az and where.setdefault("deploymentoption", "Multi-AZ") != "Multi-AZ":
        raise UsageError("give either multi-az or deploymentOption=")
    if item.name.lower().startswith("db.") and not where.keys() & {"sku", "usagetype"}:
        where.setdefault("deploymentoption", "Single-AZ")
    ask = price if set(terms) == {ON_DEMAND} else compare
    try:
        answer = ask(warehouse, item.name, region=region, spot=SPOT in terms, as_of=as_of, service=service, where=where)
    except UsageError:
        raise
    except PricingError as error:
        return Missing(error, isinstance(error, NotInRegionError))
    if not (on_demand := [row for row in answer if row.get("term_type", "OnDemand") == "OnDemand"]):
        return Missing(PricingError(f"{item.name} has no on-demand price; `compare` shows its terms"), is_known=True)
    if len(on_demand) > 1:
        raise UsageError(f"{len(on_demand)} SKUs match; add one of: {_choices(on_demand)}")
    (row,) = on_demand
    by_term, notes = {ON_DEMAND: Cost(hours * row["hourly"])}, list(answer.notes)
    for term in (term for term in terms if term in YEARS):
        of_term = (each for each in answer if each["sku"] == row["sku"] and each["years"] == YEARS[term])
        offers = [each for each in of_term if each["purchase_option"] == "No Upfront" and each["effective_hourly"]]
        if offers:
            by_term[term] = _committed(item, min(offers, key=lambda each: each["effective_hourly"]))
            if item.running_hours < MONTH_HOURS:
                notes.append(f"A commitment for {item.label} is paid all month, whatever hours= says.")
        else:
            notes.append(f"{term}: {item.label} has no rate with nothing upfront in {region}, and stays on demand.")
    if spot := next((each for each in answer if each.get("term_type") == "Spot" and each["sku"] == row["sku"]), None):
        by_term[SPOT] = Cost(hours * spot["hourly"], "Spot")
        notes.append(f"spot: the interruption of {item.label} in {region} is {spot.get('interruption') or 'unknown'}.")
    elif SPOT in terms:
        notes.append(f"spot: {item.label} has no Spot price in {region}, and stays on demand.")
    return Priced(hours, "Hrs", row["currency"], row["sku"], by_term, notes)


def _committed(item: Item, offer: Row) -> Cost:
    """A licence that is billed apart is paid only while the instance runs."""
    licence = offer.get("license_hourly") or Decimal(0)
    each = (offer["effective_hourly"] - licence) * max(MONTH_HOURS, item.running_hours) + licence * item.running_hours
    kind = "Savings Plan" if offer["term_type"] == "SavingsPlan" else "Reserved"
    return Cost(item.amount * each, " ".join(filter(None, (offer["offering"], kind))))


def _choices(rows: Sequence[Row]) -> str:
    names = [name for name in rows[0] if name not in _AMOUNTS and len({row[name] for row in rows}) > 1] or ["sku"]
    return some((" ".join(f'{name}="{row[name]}"' for name in names if row[name]) for row in rows), 8)
