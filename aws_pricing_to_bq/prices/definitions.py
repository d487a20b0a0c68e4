"""The views and table functions behind price, compare, search and quote."""

from aws_pricing_to_bq.warehouse.schema import Definition

DEFINITIONS: tuple[Definition, ...] = ()
