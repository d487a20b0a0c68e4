"""Chooses among an instance type's look-alike SKUs: the ordinary ones, unless the question names others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aws_pricing_to_bq.errors import PricingError, UnknownNameError, UsageError
from aws_pricing_to_bq.prices.answer import Row
from aws_pricing_to_bq.prices.coverage import Coverage
from aws_pricing_to_bq.prices.definitions import ORDINARY, equals
from aws_pricing_to_bq.prices.names import folded, one_of, some
from aws_pricing_to_bq.warehouse import Warehouse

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
_OTHER_NAMES = {"postgres": "postgresql", "aurorapostgres": "aurorapostgresql"}


def wanted_values(where: Where, **named: str | None) -> dict[str, str]:
    """By column or folded attribute name. `where` is a mapping, or texts like `key=value`."""
    pairs = [(key, value) for key, value in named.items() if value is not None]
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

    def rows(self, warehouse: Warehouse, view: str) -> list[Row]:
        """The chosen rows of one of the instance views. Where there are none, the error says why."""
        files = self.coverage.require(self.services, self.regions)
        parameters = self._parameters()
        conditions = [self._subject(parameters), *self._conditions(parameters).values()]
        rows = list(warehouse.query(f"SELECT * FROM {view}_as_of(@day) WHERE {' AND '.join(conditions)}", parameters))
        if not rows:
            raise self.coverage.nothing_found(self._why_none(warehouse), files)
        for key, value in self.wanted.items():
            if key not in _STORED and value != ANY:
                rows = self._with_fact(rows, key, value)
        return rows

    def _parameters(self) -> dict[str, Any]:
        return {"day": self.coverage.day, "instance_type": (self.instance_type or "").lower()}

    def _subject(self, parameters: dict[str, Any]) -> str:
        of_services = one_of("service_code", self.services, parameters)
        return f"{of_services} AND LOWER(instance_type) = @instance_type" if self.instance_type else of_services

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
        passed = [self._subject(parameters)]
        for column, condition in self._conditions(parameters).items():
            found = warehouse.query(
                f"SELECT DISTINCT {column}, {condition} FROM aws_instances_as_of(@day) WHERE {' AND '.join(passed)}",
                parameters,
            ).tuples
            if not found:
                return self._unknown_type(warehouse)
            if not any(passes for _, passes in found):
                return self._no_such(column, [value for value, _ in found])
            passed.append(condition)
        return PricingError(f"{self._what} has no on-demand price by the hour; `compare` shows its other terms")

    def _unknown_type(self, warehouse: Warehouse) -> PricingError:
        if not self.instance_type:
            return PricingError(f"{self._what} has no instances")
        sql = "SELECT DISTINCT instance_type FROM aws_instances_as_of(@day)"
        known = [name for (name,) in warehouse.query(sql, self._parameters()).tuples]
        error = UnknownNameError("instance type", self.instance_type, known)
        likeliest = self.services[0]
        return error if self.coverage.of([likeliest]) else PricingError(f"{error} ({likeliest} is not loaded)")

    def _no_such(self, column: str, values: Sequence[str | None]) -> PricingError:
        others = some(filter(None, values), most=8) or "none"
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
