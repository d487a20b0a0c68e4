"""What AWS changed."""

from aws_pricing_to_bq.warehouse.changes import CHANGES
from aws_pricing_to_bq.warehouse.schema import Definition

DEFINITIONS: tuple[Definition, ...] = (CHANGES,)
