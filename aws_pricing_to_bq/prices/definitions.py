"""The views and table functions behind price, compare, search and quote."""

from datetime import date

from aws_pricing_to_bq.warehouse.schema import Column, Definition, TableFunction, View
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

LATEST = date(9999, 12, 30)  # only open periods hold this day
INSTANCE_SERVICES = ("AmazonEC2", "AmazonRDS", "AmazonElastiCache", "AmazonES", "AmazonRedshift", "AmazonSageMaker")

# What makes a SKU the ordinary one among its look-alikes, by column. An attribute that a file lacks passes.
ORDINARY = {
    "operating_system": "LOWER(COALESCE(operating_system, 'linux')) = 'linux'",
    "tenancy": "LOWER(COALESCE(tenancy, 'shared')) = 'shared'",
    "software": "LOWER(COALESCE(software, 'na')) = 'na'",
    "license_model": "LOWER(COALESCE(license_model, '')) NOT LIKE 'bring your own%'",
    "capacity_status": "LOWER(COALESCE(capacity_status, 'used')) = 'used'",
    "market_option": "LOWER(COALESCE(market_option, 'ondemand')) = 'ondemand'",
    # Surcharges and Outposts rates have the attributes of the instance itself.
    "usage_type": "NOT REGEXP_CONTAINS(COALESCE(usage_type, ''), 'ExtendedSupport|SyncDurability|Outpost')",
}

_SHARED = {
    "services": ", ".join(f"'{code}'" for code in INSTANCE_SERVICES),
    "is_hourly": "LOWER(unit) IN ('hrs', 'hr', 'hours', 'hour', 'hourly')",
}
_HOURLY_RATES = SQL("hourly_rates", **_SHARED)


def _now_and_then(name: str, description: str, sql: str) -> tuple[Definition, ...]:
    """A function of the day, and the view of its latest rows."""
    return (
        TableFunction(f"{name}_as_of", f"{description}, on any day", (Column("as_of", "DATE"),), f"({sql})"),
        View(name, description, f"SELECT * FROM {name}_as_of(DATE '{LATEST}')"),
    )


DEFINITIONS: tuple[Definition, ...] = (
    *_now_and_then(
        "aws_instances",
        "One row per instance SKU of a region, with typed columns",
        SQL("instances", is_default=f"({' AND '.join(ORDINARY.values())})", **_SHARED),
    ),
    *_now_and_then(
        "aws_instance_prices",
        "One row per instance SKU that is sold on demand; is_default marks the ordinary ones",
        SQL("instance_prices", hourly_rates=_HOURLY_RATES),
    ),
    *_now_and_then(
        "aws_purchase_options",
        "One row per instance SKU and way to buy it: on demand, Reserved or by Savings Plan",
        SQL(
            "purchase_options", offers=SQL("offers", hourly_rates=_HOURLY_RATES, **_SHARED), hourly_rates=_HOURLY_RATES
        ),
    ),
)
