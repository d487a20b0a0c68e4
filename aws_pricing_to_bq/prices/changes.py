"""What AWS changed, from neighbouring periods."""

from aws_pricing_to_bq.warehouse.schema import Definition, View
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

SQL = SqlFiles(__file__)

CHANGES = View(
    "aws_pricing_changes",
    "One row per rate and day on which AWS added, removed or repriced it",
    SQL(
        "changes",
        days=SQL("change_days", follows=SQL("change_follows")),
        begun=SQL("change_rates", edge="valid_from"),
        ended=SQL("change_rates", edge="valid_to"),
        same_rate=SQL("change_same_rate"),
    ),
)
DEFINITIONS: tuple[Definition, ...] = (CHANGES,)
