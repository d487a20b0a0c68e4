"""The tables of periods are large, so a statement says which services and regions of them it needs."""

from aws_pricing_to_bq.warehouse.inlining import inlined
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

LARGE_TABLES = ("product_periods", "rate_periods")


def narrowed(sql: str, where: str) -> str:
    """Each of those tables is read through that condition. One that is written must have it in the statement."""
    return inlined(sql, {}, dict.fromkeys(LARGE_TABLES, where))
