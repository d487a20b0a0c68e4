"""What AWS changed, from neighbouring periods."""

from aws_pricing_to_bq.warehouse.schema import Definition

DEFINITIONS: tuple[Definition, ...] = ()
