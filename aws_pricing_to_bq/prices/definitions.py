"""The views and table functions behind price, compare, search and quote."""

from datetime import date

from aws_pricing_to_bq.warehouse.schema import Column, Definition, TableFunction, View
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

LATEST = date(9999, 12, 30)  # only open periods hold this day
INSTANCE_SERVICES = ("AmazonEC2", "AmazonRDS", "AmazonElastiCache", "AmazonES", "AmazonRedshift", "AmazonSageMaker")

# What a SKU counts as where its file lacks the attribute, in lower case.
_ASSUMED = {
    "operating_system": "linux",
    "tenancy": "shared",
    "software": "na",
    "capacity_status": "used",
    "market_option": "ondemand",
}


def equals(column: str, lower_case: str) -> str:
    return f"LOWER(COALESCE({column}, '{_ASSUMED.get(column, '')}')) = {lower_case}"


# What makes a SKU the ordinary one among its look-alikes, by column.
ORDINARY = {
    **{column: equals(column, f"'{value}'") for column, value in _ASSUMED.items()},
    "license_model": "LOWER(COALESCE(license_model, '')) NOT LIKE 'bring your own%'",
    # Surcharges and Outposts rates have the attributes of the instance itself.
    "usage_type": "NOT REGEXP_CONTAINS(COALESCE(usage_type, ''), 'ExtendedSupport|SyncDurability|Outpost')",
}

# DuckDB makes a join of a long IN list, after which no filter reaches the scan.
_IS_INSTANCE_SERVICE = " OR ".join(f"service_code = '{code}'" for code in INSTANCE_SERVICES)
_IS_DEFAULT = f"({' AND '.join(ORDINARY.values())})"
# SageMaker adds the component to the type: ml.m5.large-Hosting.
INSTANCE_TYPE = r"REGEXP_REPLACE(instance_type, r'^(ml\.[^.]+\.[^-]+)-.*', r'\1')"
_INSTANCE = (
    *("service_code", "region_code", "sku", "instance_type"),
    *("operating_system", "engine", "tenancy", "usage_type", "operation", "is_default"),
)
_QUOTED_FILE = "service_code = @for_service AND region_code = @for_region"
_AS_OF = Column("as_of", "DATE")

# These four are the views. A look-up sends their text with a `where` on service, region and SKU, which then stands
# at each table that they read: BigQuery skips no blocks for a filter that has to pass through a join.


def instances_sql(where: str = _IS_INSTANCE_SERVICE) -> str:
    return SQL("instances", where=where, is_default=_IS_DEFAULT, instance_type=INSTANCE_TYPE)


def instance_prices_sql(where: str = _IS_INSTANCE_SERVICE) -> str:
    return SQL("instance_prices", instances=instances_sql(where), where=where, is_hourly_rate=SQL("is_hourly_rate"))


def purchase_options_sql(where: str = _IS_INSTANCE_SERVICE, plans_where: str = "TRUE") -> str:
    offers = SQL(
        "offers",
        instances=instances_sql(where),
        where=where,
        plans_where=plans_where,
        instance=", ".join(f"instances.{column}" for column in _INSTANCE),
        is_hourly_rate=SQL("is_hourly_rate"),
    )
    return SQL("purchase_options", offers=offers, instance=", ".join(_INSTANCE))


def usage_prices_sql(where: str = "TRUE") -> str:
    return SQL("usage_prices", where=where)


def _now_and_then(name: str, description: str, sql: str) -> tuple[Definition, ...]:
    """A function of the day, and the view of its latest rows."""
    return (
        TableFunction(f"{name}_as_of", f"{description}, on any day", (_AS_OF,), f"({sql})"),
        View(name, description, f"SELECT * FROM {name}_as_of(DATE '{LATEST}')"),
    )


DEFINITIONS: tuple[Definition, ...] = (
    *_now_and_then(
        "aws_instances",
        "One row per instance SKU of a region, with typed columns",
        instances_sql(),
    ),
    *_now_and_then(
        "aws_instance_prices",
        "One row per instance SKU that is sold on demand; is_default marks the ordinary ones",
        instance_prices_sql(),
    ),
    *_now_and_then(
        "aws_purchase_options",
        "One row per instance SKU and way to buy it: on demand, Reserved or by Savings Plan",
        purchase_options_sql(),
    ),
    *_now_and_then(
        "aws_usage_prices",
        "One row per pay-as-you-go price or tier of any service, without Free Tier terms",
        usage_prices_sql(),
    ),
    TableFunction(
        "aws_quote",
        "The cost of a quantity through the tiers: one row per SKU that has the usage type",
        (
            *(Column(name, "STRING") for name in ("for_service", "for_region", "for_usage_type")),
            Column("for_quantity", "BIGNUMERIC"),
            _AS_OF,
        ),
        SQL("tier_costs", tiers=SQL("tiers_of_usage_type", usage_prices=usage_prices_sql(_QUOTED_FILE))),
    ),
)
