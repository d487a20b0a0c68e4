"""Turns a file's pieces into flat product and rate rows."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field

from aws_pricing_to_bq.pricelist.problems import BadFileError
from aws_pricing_to_bq.pricelist.records import (
    Attributes,
    Dimension,
    DiscountedRate,
    FlatRatePlans,
    Piece,
    Plan,
    PlanPiece,
    PlanProduct,
    Product,
    ServicePiece,
    Term,
    UnknownTerms,
)
from aws_pricing_to_bq.pricelist.values import are_plain_numbers, instant, iso_day, plain_number, range_bound

REVISION = 1  # raise it when the same file would give other rows: every file is then loaded again

# Look-ups filter on these, so they are columns too, in ProductRow's order. The attributes stay packed on disk.
_COLUMN_ATTRIBUTES = (
    "servicename",
    "instanceType",
    "usagetype",
    "operation",
    "operatingSystem",
    "tenancy",
    "preInstalledSw",
    "licenseModel",
    "capacitystatus",
    "marketoption",
)


# A row's digest is a hash of its JSON, so the stored format fixes these keys and their order, not the fields' names.
class ProductRow(Struct, omit_defaults=True, gc=False):
    sku: str = field(name="sku")
    product_family: str | None = field(default=None, name="family")
    attributes: Attributes | None = field(default=None, name="attributes")
    service_name: str | None = field(default=None, name="service_name")
    instance_type: str | None = field(default=None, name="instance_type")
    usage_type: str | None = field(default=None, name="usage_type")
    operation: str | None = field(default=None, name="operation")
    operating_system: str | None = field(default=None, name="operating_system")
    tenancy: str | None = field(default=None, name="tenancy")
    software: str | None = field(default=None, name="software")
    license_model: str | None = field(default=None, name="license_model")
    capacity_status: str | None = field(default=None, name="capacity_status")
    market_option: str | None = field(default=None, name="market_option")
    plan_description: str | None = field(default=None, name="plan_description")
    plan_date: str | None = field(default=None, name="plan_date")
    plan_terms: dict[str, Any] | None = field(default=None, name="plan_terms")


class RateRow(Struct, omit_defaults=True, gc=False):
    sku: str = field(name="sku")
    rate_code: str = field(name="code")
    term_type: str = field(name="type")
    price: str | None = field(default=None, name="price")
    currency: str | None = field(default=None, name="currency")
    unit: str | None = field(default=None, name="unit")
    offer_term_code: str | None = field(default=None, name="term")
    description: str | None = field(default=None, name="text")
    starting_range: str | None = field(default=None, name="low")
    ending_range: str | None = field(default=None, name="high")
    term_attributes: dict[str, Any] | None = field(default=None, name="terms")
    applies_to: list[str] | None = field(default=None, name="applies_to")
    raw_price: Any = field(default=None, name="raw")  # AWS's object, where `price` and `currency` cannot rebuild it
    discounted_sku: str | None = field(default=None, name="of_sku")
    discounted_service_code: str | None = field(default=None, name="of_service")
    discounted_usage_type: str | None = field(default=None, name="of_usage")
    discounted_operation: str | None = field(default=None, name="of_operation")
    discounted_region_code: str | None = field(default=None, name="of_region")
    discounted_instance_type: str | None = field(default=None, name="of_instance")


class Products(NamedTuple):
    rows: list[ProductRow]


class Rates(NamedTuple):
    term_type: str
    rows: list[RateRow]
    dates: list[str | None]  # apart from the rows, because every republication rewrites them


class Flattener:
    """Flattens one file. Its attributes describe the file once `batches` is exhausted."""

    def __init__(self, skipped_term_types: Collection[str] = ()) -> None:
        self.publication_date: datetime | None = None
        self.unknown_term_types: set[str] = set()
        self.reserved_count = 0  # counted even when skipped, to know which files that option concerns
        self._skipped = skipped_term_types
        # A file has a few thousand Savings Plans at most, and each plan's terms go with its product.
        self._plan_products: dict[str, ProductRow] = {}

    def batches(self, pieces: Iterable[Piece]) -> Iterator[Products | Rates]:
        is_offer = False
        for piece in pieces:
            if isinstance(piece, UnknownTerms):
                self.unknown_term_types.add(piece.term_type)
            elif isinstance(piece, FlatRatePlans):
                yield from self._flat_rates(piece)
            else:
                is_offer = is_offer or piece.products is not None or piece.terms is not None
                if piece.publication_date:
                    self.publication_date = instant(piece.publication_date)
                yield from self._service(piece) if isinstance(piece, ServicePiece) else self._plans(piece)
        if not is_offer:
            raise BadFileError("not an offer file: it has neither products nor terms")
        yield Products(list(self._plan_products.values()))

    def _service(self, piece: ServicePiece) -> Iterator[Products | Rates]:
        if piece.products:
            yield Products([_product_row(sku, product) for sku, product in piece.products.items()])
        for term_type, by_sku in (piece.terms or {}).items():
            rates = _term_rates(term_type, by_sku)
            if term_type == "Reserved":
                self.reserved_count += len(rates.rows)
            if term_type not in self._skipped:
                yield rates

    def _flat_rates(self, piece: FlatRatePlans) -> Iterator[Rates]:
        try:
            rows = [_flat_rate_row(plan) for plan in piece.plans]
        except msgspec.ValidationError:
            self.unknown_term_types.add("FlatRate")
        else:
            if "FlatRate" not in self._skipped:
                yield Rates("FlatRate", rows, [None] * len(rows))

    def _plans(self, piece: PlanPiece) -> Iterator[Rates]:
        for product in piece.products or ():
            self._add_plan_product(product)
        for plan in piece.terms.savings_plan if piece.terms else ():
            self._add_plan_terms(plan)
            rows = _plan_rows(plan)
            yield Rates("SavingsPlan", rows, [None] * len(rows))

    def _add_plan_product(self, product: PlanProduct) -> None:
        row = self._plan_products.setdefault(product.sku, ProductRow(product.sku))
        row.product_family, row.attributes = product.product_family, product.attributes or None
        row.usage_type, row.operation = product.usage_type, product.operation

    def _add_plan_terms(self, plan: Plan) -> None:
        fields = {
            "description": plan.description,
            "effectiveDate": plan.effective_date,
            "leaseContractLength": plan.lease_contract_length,
        }
        if present := {name: value for name, value in fields.items() if value is not None}:
            row = self._plan_products.setdefault(plan.sku, ProductRow(plan.sku))
            terms = row.plan_terms = dict(sorted(((row.plan_terms or {}) | present).items()))
            row.plan_description, row.plan_date = (
                terms.get("description"),
                iso_day(terms.get("effectiveDate")),
            )


def _product_row(sku: str, product: Product) -> ProductRow:
    attributes = product.attributes
    if not attributes:
        return ProductRow(product.sku or sku, product.product_family)
    texts: list[Any] = [value if type(value) is str else None for value in map(attributes.get, _COLUMN_ATTRIBUTES)]
    row = ProductRow(product.sku or sku, product.product_family, attributes, *texts)
    if not row.usage_type and isinstance(spelled_otherwise := attributes.get("usageType"), str):
        row.usage_type = spelled_otherwise
    return row


def _term_rates(term_type: str, by_sku: dict[str, dict[str, Term]]) -> Rates:
    # The hot loop: it runs once per price, 20 million times for the whole list. It takes each rate for the usual
    # kind, a plain price in USD from 0 to no end, and the others are put right afterwards.
    rows: list[RateRow] = []
    dates: list[str | None] = []
    offered: list[dict[str, Any]] = []
    written_date = day = None
    for sku, terms in by_sku.items():
        for term in terms.values():
            if term.effective_date != written_date:
                written_date, day = term.effective_date, iso_day(term.effective_date)
            for code, rate in term.price_dimensions.items():
                prices = rate.price_per_unit or {}
                row = RateRow(
                    term.sku or sku,
                    rate.rate_code or code,
                    term_type,
                    prices.get("USD"),
                    "USD",
                    rate.unit,
                    term.offer_term_code,
                    rate.description,
                    rate.begin_range,
                    None,
                    term.term_attributes or None,
                    rate.applies_to or None,
                )
                if (rate.end_range != "Inf" or row.starting_range != "0") and not (
                    rate.end_range is row.starting_range is None
                ):
                    with _naming(row):
                        row.starting_range, row.ending_range = (
                            range_bound(rate.begin_range),
                            range_bound(rate.end_range),
                        )
                rows.append(row)
                dates.append(day)
                offered.append(prices)
    if sum(map(len, offered)) != len(rows) or not are_plain_numbers([row.price for row in rows]):
        for row, prices in zip(rows, offered, strict=True):
            if len(prices) != 1 or not are_plain_numbers([row.price]):
                _set_price(row, prices)
    return Rates(term_type, rows, dates)


@contextmanager
def _naming(row: RateRow) -> Iterator[None]:
    try:
        yield
    except BadFileError as error:
        raise BadFileError(f"rate {row.rate_code}: {error}") from None


def _set_price(row: RateRow, prices: dict[str, Any]) -> None:
    """USD is preferred, else the first currency."""
    with _naming(row):
        numbers = {currency: plain_number(value) for currency, value in prices.items()}
    row.currency = "USD" if "USD" in prices else next(iter(prices), None)
    row.price = numbers[row.currency] if row.currency is not None else None
    row.raw_price = {currency: str(value) for currency, value in prices.items()} or None


class _FlatRatePlan(Struct, rename="camel"):
    sku: str
    subscription_price: Dimension


def _flat_rate_row(plan: dict[str, Any]) -> RateRow:
    typed = msgspec.convert(plan, _FlatRatePlan)
    price = typed.subscription_price
    rest = {key: value for key, value in plan.items() if key not in ("sku", "subscriptionPrice")}
    row = RateRow(
        typed.sku,
        price.rate_code or f"{typed.sku}.{plan.get('planCode')}",
        "FlatRate",
        unit=price.unit,
        description=price.description,
        term_attributes=rest or None,
    )
    _set_price(row, price.price_per_unit or {})
    return row


def _plan_rows(plan: Plan) -> list[RateRow]:
    rows = []
    for rate in plan.rates:
        discounted = rate.discounted_rate
        row = RateRow(plan.sku, rate.rate_code, "SavingsPlan", discounted.price, discounted.currency, rate.unit)
        # Assigning is three times as fast as passing keywords.
        row.discounted_sku = rate.discounted_sku
        row.discounted_service_code = rate.discounted_service_code
        row.discounted_usage_type = rate.discounted_usage_type
        row.discounted_operation = rate.discounted_operation
        row.discounted_region_code = rate.discounted_region_code
        row.discounted_instance_type = rate.discounted_instance_type
        rows.append(row)
    if not are_plain_numbers([row.currency and row.price for row in rows]):
        for row in rows:
            if not are_plain_numbers([row.currency and row.price]):
                with _naming(row):
                    row.raw_price, row.price = DiscountedRate(str(row.price), row.currency), plain_number(row.price)
    return rows
