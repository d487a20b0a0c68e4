"""AWS's public price list in BigQuery or DuckDB.

import aws_pricing_to_bq as pricing
pricing.load(services=["AmazonEC2"], regions=["us-east-1"])
rows = list(pricing.price(pricing.connect(), "m7g.large"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aws_pricing_to_bq.costs.answers.check import check_bill as check_bill
    from aws_pricing_to_bq.costs.answers.explain import explain_bill as explain_bill
    from aws_pricing_to_bq.costs.answers.show import show_bill as show_bill
    from aws_pricing_to_bq.costs.ingest.load import load_bill as load_bill
    from aws_pricing_to_bq.costs.ingest.load import unload_bill as unload_bill
    from aws_pricing_to_bq.errors import PricingError as PricingError
    from aws_pricing_to_bq.library import backfill as backfill
    from aws_pricing_to_bq.library import connect as connect
    from aws_pricing_to_bq.library import load as load
    from aws_pricing_to_bq.library import pg_sync as pg_sync
    from aws_pricing_to_bq.library import query as query
    from aws_pricing_to_bq.library import setup as setup
    from aws_pricing_to_bq.prices.changes import change_summary as change_summary
    from aws_pricing_to_bq.prices.changes import changes as changes
    from aws_pricing_to_bq.prices.estimates.estimate import estimate as estimate
    from aws_pricing_to_bq.prices.estimates.estimate import estimate_names as estimate_names
    from aws_pricing_to_bq.prices.history import history as history
    from aws_pricing_to_bq.prices.instances import compare as compare
    from aws_pricing_to_bq.prices.instances import price as price
    from aws_pricing_to_bq.prices.models import models as models
    from aws_pricing_to_bq.prices.quotes import quote as quote
    from aws_pricing_to_bq.prices.quotes import quote_file as quote_file
    from aws_pricing_to_bq.prices.search import search as search
    from aws_pricing_to_bq.report.bill import write_bill_report as write_bill_report
    from aws_pricing_to_bq.report.prices import write_report as write_report
    from aws_pricing_to_bq.settings import Settings as Settings

__version__ = "0.1.0"

_EXPORTS = {
    "costs.answers.check": ["check_bill"],
    "costs.answers.explain": ["explain_bill"],
    "costs.answers.show": ["show_bill"],
    "costs.ingest.load": ["load_bill", "unload_bill"],
    "errors": ["PricingError"],
    "library": ["backfill", "connect", "load", "pg_sync", "query", "setup"],
    "prices.changes": ["change_summary", "changes"],
    "prices.estimates.estimate": ["estimate", "estimate_names"],
    "prices.models": ["models"],
    "prices.history": ["history"],
    "prices.instances": ["compare", "price"],
    "prices.quotes": ["quote", "quote_file"],
    "prices.search": ["search"],
    "report.bill": ["write_bill_report"],
    "report.prices": ["write_report"],
    "settings": ["Settings"],
}


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the worker processes import only what they use.
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
