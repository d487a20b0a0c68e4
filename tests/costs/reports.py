"""Small invented reports, written as AWS's legacy CSV."""

import csv
import gzip
import json
from datetime import date, datetime, timedelta

from aws_pricing_to_bq.costs.ingest.load import load_bill

PAYER = "011122223333"
_SHORT = {
    "type": "lineItem/LineItemType",
    "cost": "lineItem/UnblendedCost",
    "net": "lineItem/NetUnblendedCost",
    "usage": "lineItem/UsageAmount",
    "product": "lineItem/ProductCode",
    "usage_type": "lineItem/UsageType",
    "operation": "lineItem/Operation",
    "resource": "lineItem/ResourceId",
    "words": "lineItem/LineItemDescription",
    "account": "lineItem/UsageAccountId",
    "currency": "lineItem/CurrencyCode",
    "payer": "bill/PayerAccountId",
    "period": "bill/BillingPeriodStartDate",
    "start": "lineItem/UsageStartDate",
    "end": "lineItem/UsageEndDate",
    "invoice": "bill/InvoiceId",
    "unit": "pricing/unit",
    "public": "pricing/publicOnDemandCost",
    "rate_code": "pricing/RateCode",
    "sku": "product/sku",
    "family": "product/productFamily",
    "instance": "product/instanceType",
}


def line(day="2024-04-02", cost="1", hour=0, hours=24, **columns):
    """A keyword is a short name from above, or a column with `__` for its slash."""
    start = datetime.fromisoformat(f"{day}T00:00Z") + timedelta(hours=hour)
    usual = {
        "payer": PAYER,
        "account": PAYER,
        "period": f"{start:%Y-%m}-01T00:00:00Z",
        "start": f"{start:%Y-%m-%dT%H:%M:%SZ}",
        "end": f"{start + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}",
        "type": "Usage",
        "product": "AmazonEC2",
        "usage": "1",
        "cost": cost,
    }
    return {_SHORT.get(name, name.replace("__", "/")): value for name, value in (usual | columns).items()}


def days(first, last):
    start, end = date.fromisoformat(first), date.fromisoformat(last)
    return [start + timedelta(days=number) for number in range((end - start).days + 1)]


def write(path, lines, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: 0 for each in lines for name in each}), **dialect)
        writer.writeheader()
        writer.writerows(lines)
    return path


def deliver(folder, assembly, *chunks, period="20240401-20240501", is_current=True):
    """A versioned delivery of the report `r`."""
    keys = [f"prefix/r/{period}/{assembly}/r-{number + 1}.csv.gz" for number in range(len(chunks))]
    for key, lines in zip(keys, chunks, strict=True):
        write(folder / key, lines)
    for place in [f"{period}/{assembly}", *[period] * is_current]:
        (folder / f"prefix/r/{place}/r-Manifest.json").write_text(
            json.dumps({"assemblyId": assembly, "reportKeys": keys})
        )
    return folder


def load(product, *sources, **options):
    return load_bill(product.warehouse, sources, settings=product.settings, **options)


def totals(product):
    """Lines and unblended cost, by month."""
    rows = product.tuples("SELECT date_month, SUM(record_cnt), SUM(unblended_cost) FROM cloudstats_bill GROUP BY 1")
    return {f"{month:%Y-%m}": (count, cost) for month, count, cost in rows}
