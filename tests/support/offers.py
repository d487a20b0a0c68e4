"""Small invented offer files, and the public ones beside the repository."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
V1, V2, V3 = "20260101000000", "20260201000000", "20260215000000"


def public_data(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip("the public sample files are not beside the repository, in ../shared/data")
    return path


def term(sku, price, code="T", effective="2026-01-01T00:00:00Z", attributes=None, **dimension):
    """One SKU's terms, with the single rate `<sku>.<code>`."""
    prices = price if isinstance(price, dict) else {"USD": price}
    rate = {"rateCode": f"{sku}.{code}", "description": f"rate of {sku}", "unit": "Hrs", "pricePerUnit": prices}
    body = {"offerTermCode": code, "sku": sku, "effectiveDate": effective, "termAttributes": attributes or {}}
    return {f"{sku}.{code}": body | {"priceDimensions": {rate["rateCode"]: rate | dimension}}}


def offer(prices, reserved=None, effective="2026-01-01T00:00:00Z"):
    """A file with these prices by SKU. On-demand rate codes end in `.T`, Reserved ones in `.R`."""
    return {
        "publicationDate": effective,
        "products": {
            sku: {"sku": sku, "productFamily": "Compute", "attributes": {"instanceType": f"{sku}.large"}}
            for sku in {**prices, **(reserved or {})}
        },
        "terms": {
            "OnDemand": {sku: term(sku, price, "T", effective) for sku, price in prices.items()},
            "Reserved": {sku: term(sku, price, "R", effective) for sku, price in (reserved or {}).items()},
        },
    }


def savings_plan(prices):
    """A file with one plan, P, that discounts these SKUs. Rate codes start with `P.`."""
    rates = [
        {
            "discountedSku": sku,
            "discountedUsageType": f"BoxUsage:{sku}.large",
            "discountedOperation": "RunInstances",
            "discountedServiceCode": "AmazonEC2",
            "rateCode": f"P.{sku}",
            "unit": "Hrs",
            "discountedRate": {"price": price, "currency": "USD"},
        }
        for sku, price in prices.items()
    ]
    plan = {"sku": "P", "description": "1 year plan", "effectiveDate": "2026-01-01T00:00:00Z"}
    return {
        "publicationDate": "2026-01-01T00:00:00Z",
        "products": [{"sku": "P", "productFamily": "ComputeSavingsPlans", "attributes": {"purchaseTerm": "1yr"}}],
        "terms": {"savingsPlan": [plan | {"leaseContractLength": {"duration": 1, "unit": "year"}, "rates": rates}]},
    }
