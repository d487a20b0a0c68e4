"""Chooses among an instance type's look-alike SKUs: the ordinary ones, unless the question names others."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypedDict

from aws_pricing_to_bq.dataset.ordinary import ORDINARY, equals
from aws_pricing_to_bq.dataset.views import INSTANCE_SERVICES, as_sent
from aws_pricing_to_bq.errors import PricingError, UnknownNameError, UsageError
from aws_pricing_to_bq.names import folded, some
from aws_pricing_to_bq.prices.answer import Row
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.conditions import one_of, within

Where = Mapping[str, object] | Iterable[str] | None

ANY = "*"
_STORED = (*ORDINARY, "operation", "sku")  # filters on these need not open the attributes
_COLUMN_OF = {folded(column): column for column in _STORED} | {"os": "operating_system", "preinstalledsw": "software"}
# A code stands for several attributes, so naming it lifts their defaults.
_LIFTS = {
    "sku": tuple(ORDINARY),
    "usage_type": ("tenancy", "capacity_status"),
    "operation": ("operating_system", "software", "license_model", "market_option"),
    "locationtype": ("usage_type",),
}
# Short columns that leave few of a type's SKUs. Reading the longer ones for all products would cost more than it saves.
_NARROWING = ("operating_system", "tenancy", "capacity_status")
_OTHER_NAMES = {"postgres": "postgresql", "aurorapostgres": "aurorapostgresql"}


class Selector(TypedDict, total=False):
    """The keywords with which a question chooses among look-alike SKUs."""

    service: str | None
    os: str | None
    tenancy: str | None
    engine: str | None
    where: Where  # a mapping, or texts like `key=value`
    all_skus: bool


def wanted_values(selector: Selector) -> dict[str, str]:
    """By column or folded attribute name."""
    if unknown := selector.keys() - Selector.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    where = selector.get("where")
    pairs = [(key, str(selector.get(key))) for key in ("os", "tenancy", "engine") if selector.get(key) is not None]
    if isinstance(where, Mapping):
        pairs += [(key, str(value)) for key, value in where.items()]
    else:
        for text in [where] if isinstance(where, str) else where or ():
            key, sign, value = text.partition("=")
            if not (sign and folded(key)):
                raise UsageError(f"--where takes key=value, such as deploymentOption=Multi-AZ, not {text!r}")
            pairs.append((key, value))
    wanted: dict[str, str] = {}
    for key, value in pairs:
        earlier = wanted.setdefault(_COLUMN_OF.get(folded(key), folded(key)), value.strip())
        if earlier.lower() != value.strip().lower():
            raise UsageError(f"{key} cannot be both {earlier!r} and {value!r}")
    return wanted


@dataclass(frozen=True)
class Selection:
    coverage: Coverage
    services: Sequence[str]
    regions: Sequence[str]  # none means all
    instance_type: str | None
    wanted: Mapping[str, str]
    has_defaults: bool = True

    def rows(self, warehouse: Warehouse, function: str) -> list[Row]:
        """The chosen rows of one of the instances' table functions. Where there are none, the error says why."""
        files = self.coverage.require(self.services, self.regions)
        parameters = self._parameters()
        conditions = self._conditions(parameters)
        narrowing = [conditions[column] for column in ("region_code", *_NARROWING) if column in conditions]
        rows = []
        if where := self._place(warehouse, parameters, narrowing, self.regions):
            chosen = " AND ".join([self._subject, *conditions.values()])
            sql = as_sent(f"SELECT * FROM {function}(@as_of) WHERE {chosen}", where)
            rows = list(warehouse.query(sql, parameters))
        if not rows:
            raise self.coverage.nothing_found(self._why_none(warehouse), files)
        for key, value in self.wanted.items():
            if key not in _STORED and value != ANY:
                rows = self._with_fact(rows, key, value)
        return rows

    def _parameters(self) -> dict[str, Any]:
        return {"as_of": self.coverage.day, "instance_type": (self.instance_type or "").lower()}

    @property
    def _subject(self) -> str:
        return "LOWER(instance_type) = @instance_type" if self.instance_type else "TRUE"

    def _place(
        self, warehouse: Warehouse, parameters: dict[str, Any], conditions: Sequence[str], regions: Collection[str]
    ) -> str | None:
        """A condition on service, region and SKU for where the type's SKUs lie. None if it has none."""
        if not self.instance_type:
            return within(parameters, self.services, regions)
        where = " AND ".join([within(parameters, self.services), *conditions])
        # This reads only narrow columns, so that the prices and attributes of these SKUs alone are read next.
        sql = f"SELECT region_code, sku FROM aws_instances_as_of(@as_of) WHERE {self._subject}"
        found = warehouse.query(as_sent(sql, where), parameters).tuples
        if not found:
            return None
        # Under a name of their own, since the regions that were asked for are parameters already.
        in_regions = one_of("region_code", {region for region, _ in found}, parameters, "listed_region")
        return f"{within(parameters, self.services, skus={sku for _, sku in found})} AND {in_regions}"

    def _conditions(self, parameters: dict[str, Any]) -> dict[str, str]:
        """By column: what was asked for, then the defaults that still hold."""
        conditions = {"region_code": one_of("region_code", self.regions, parameters)}
        for column, value in self.wanted.items():
            if column in _STORED and value != ANY:
                conditions[column] = equals(column, f"@wanted_{column}")
                parameters[f"wanted_{column}"] = value.lower()
        lifted = {column for key in self.wanted for column in (key, *_LIFTS.get(key, ()))}
        return conditions | {
            column: sql for column, sql in ORDINARY.items() if self.has_defaults and column not in lifted
        }

    def _why_none(self, warehouse: Warehouse) -> PricingError:
        """Names the first condition that leaves no SKU, and the values that would."""
        parameters = self._parameters()
        conditions, found = self._conditions(parameters), []
        if where := self._place(warehouse, parameters, [], ()):
            columns = ", ".join(f"{column}, {sql} AS has_{column}" for column, sql in conditions.items())
            sql = f"SELECT DISTINCT {columns} FROM aws_instances_as_of(@as_of) WHERE {self._subject}"
            found = list(warehouse.query(as_sent(sql, where), parameters))
        if not found:
            return self._unknown_type(warehouse)
        for column in conditions:
            if not (passed := [row for row in found if row[f"has_{column}"]]):
                return self._no_such(column, [row[column] for row in found])
            found = passed
        return PricingError(f"{self._what} has no on-demand price by the hour; `compare` shows its other terms")

    def _unknown_type(self, warehouse: Warehouse) -> PricingError:
        if not self.instance_type:
            return PricingError(f"{self._what} has no instances")
        parameters = self._parameters()
        sql = "SELECT DISTINCT instance_type FROM aws_instances_as_of(@as_of)"
        sql = as_sent(sql, within(parameters, INSTANCE_SERVICES))
        known = [
            name for (name,) in warehouse.query(sql, parameters).tuples if name.lower() != self.instance_type.lower()
        ]
        error = UnknownNameError("instance type", self.instance_type, known)
        likeliest = self.services[0]
        return error if self.coverage.of([likeliest]) else PricingError(f"{error} ({likeliest} is not loaded)")

    def _no_such(self, column: str, values: Sequence[str | None]) -> PricingError:
        others = some(filter(None, values), limit=8) or "none"
        if column == "region_code":
            return PricingError(f"{self._what} has no price in {some(self.regions)}; it has in {others}")
        if column in self.wanted:
            return PricingError(f"no SKU of {self._what} has {column}={self.wanted[column]}; it has {others}")
        return PricingError(
            f"no SKU of {self._what} has the ordinary {column}; choose with --where {column}=VALUE from {others}"
        )

    def _with_fact(self, rows: list[Row], key: str, value: str) -> list[Row]:
        facts = [_facts(row) for row in rows]
        values = [each.get(key) for each in facts]
        if not any(key in each for each in facts):
            raise UnknownNameError(
                "attribute", key, {name for row in rows for name in (*row, *(row["attributes"] or ()))}
            )
        wanted = _spelling(value)
        if kept := [row for row, has in zip(rows, values, strict=True) if has is not None and _spelling(has) == wanted]:
            return kept
        raise self._no_such(key, values)

    @property
    def _what(self) -> str:
        return self.instance_type or " or ".join(self.services)


def _facts(row: Row) -> dict[str, str | None]:
    """Its attributes and typed columns, as text by folded name."""
    facts = (row["attributes"] or {}) | row
    return {
        folded(name): f"{value.normalize():f}" if isinstance(value, Decimal) else None if value is None else str(value)
        for name, value in facts.items()
        if name != "attributes"
    }


def _spelling(value: str) -> str:
    """`aurora-mysql` is `Aurora MySQL`, but 1.5 is not 15."""
    plain = "".join(letter for letter in value.lower() if letter not in " -_")
    return _OTHER_NAMES.get(plain, plain)
