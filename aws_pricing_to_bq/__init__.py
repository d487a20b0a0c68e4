"""AWS's public price list in BigQuery or DuckDB.

import aws_pricing_to_bq as pricing
pricing.load(services=["AmazonS3"])
rows = pricing.query("SELECT * FROM aws_pricing LIMIT 10")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aws_pricing_to_bq.library import PricingError, Settings, connect, load, query, setup

__version__ = "0.1.0"
__all__ = ["PricingError", "Settings", "connect", "load", "query", "setup"]


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the worker processes import only what they use.
    if name in __all__:
        return getattr(import_module("aws_pricing_to_bq.library"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
