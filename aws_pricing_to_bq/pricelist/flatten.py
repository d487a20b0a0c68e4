"""Turns a file's pieces into flat product and rate rows. Field names are short because each is staged per row."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from aws_pricing_to_bq.pricelist.problems import BadFileError
from aws_pricing_to_bq.pricelist.records import (
    Attributes,
    Dimension,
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
from aws_pricing_to_bq.pricelist.values import RANGE_BOUNDS, instant, is_plain_number, iso_day, plain_number

REVISION = 1  # raise it when the same file would give other rows: every file is then loaded again


class ProductRow(Struct, omit_defaults=True, gc=False):
    sku: str
    family: str | None = None
    attributes: Attributes | None = None
    service_name: str | None = None
    instance_type: str | None = None
    usage_type: str | None = None
    operation: str | None = None
    plan_description: str | None = None
    plan_date: str | None = None
    plan_terms: dict[str, Any] | None = None


class RateRow(Struct, omit_defaults=True, gc=False):
    sku: str
    code: str
    type: str
    price: str | None = None
    currency: str | None = None
    unit: str | None = None
    term: str | None = None
    text: str | None = None
    low: str | None = None
    high: str | None = None
    terms: dict[str, Any] | None = None
    applies_to: list[str] | None = None
    raw: Any = None  # AWS's price object, where `price` and `currency` cannot rebuild it
    of_sku: str | None = None
    of_service: str | None = None
    of_usage: str | None = None
    of_operation: str | None = None
    of_region: str | None = None
    of_instance: str | None = None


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
        row.family, row.attributes = product.product_family, product.attributes or None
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
    get = attributes.get
    looked_up = (
        get("servicename"),
        get("instanceType"),
        get("usagetype") or get("usageType"),
        get("operation"),
    )
    texts: list[Any] = [value if type(value) is str else None for value in looked_up]
    return ProductRow(product.sku or sku, product.product_family, attributes, *texts)


def _term_rates(term_type: str, by_sku: dict[str, dict[str, Term]]) -> Rates:
    # The hot loop: it runs once per price, 20 million times for the whole list.
    rows: list[RateRow] = []
    dates: list[str | None] = []
    bounds = RANGE_BOUNDS
    for sku, terms in by_sku.items():
        for term in terms.values():
            day = iso_day(term.effective_date)
            for code, dimension in term.price_dimensions.items():
                prices = dimension.price_per_unit or {}
                price = prices.get("USD")
                try:
                    row = RateRow(
                        term.sku or sku,
                        dimension.rate_code or code,
                        term_type,
                        price,
                        "USD",
                        dimension.unit,
                        term.offer_term_code,
                        dimension.description,
                        bounds[dimension.begin_range],
                        bounds[dimension.end_range],
                        term.term_attributes or None,
                        dimension.applies_to or None,
                    )
                    if len(prices) != 1 or type(price) is not str or not is_plain_number(price):
                        _set_price(row, prices)
                except (BadFileError, TypeError) as error:
                    raise BadFileError(f"rate {code}: {error}") from None
                rows.append(row)
                dates.append(day)
    return Rates(term_type, rows, dates)


def _set_price(row: RateRow, prices: dict[str, Any]) -> None:
    """USD is preferred, else the first currency."""
    numbers = {currency: plain_number(value) for currency, value in prices.items()}
    row.currency = "USD" if "USD" in prices else next(iter(prices), None)
    row.price = numbers[row.currency] if row.currency is not None else None
    row.raw = {currency: str(value) for currency, value in prices.items()} or None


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
        text=price.description,
        terms=rest or None,
    )
    _set_price(row, price.price_per_unit or {})
    return row


def _plan_rows(plan: Plan) -> list[RateRow]:
    rows = []
    for rate in plan.rates:
        discounted = rate.discounted_rate
        price, raw = discounted.price, None
        if type(price) is not str or not is_plain_number(price) or not discounted.currency:
            try:
                price = plain_number(price)
            except BadFileError as error:
                raise BadFileError(f"rate {rate.rate_code}: {error}") from None
            raw = msgspec.structs.replace(discounted, price=str(discounted.price))
        rows.append(
            RateRow(
                plan.sku,
                rate.rate_code,
                "SavingsPlan",
                price,
                discounted.currency,
                rate.unit,
                raw=raw,
                of_sku=rate.discounted_sku,
                of_service=rate.discounted_service_code,
                of_usage=rate.discounted_usage_type,
                of_operation=rate.discounted_operation,
                of_region=rate.discounted_region_code,
                of_instance=rate.discounted_instance_type,
            )
        )
    return rows
