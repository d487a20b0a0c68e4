"""Refuses to empty a table where that would change another."""

from psycopg import sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import TableName
from aws_pricing_to_bq.postgres.database import Connection, oid_of, statement


def require_no_cascade(connection: Connection, table: TableName, *, is_view: bool) -> None:
    for oid in (is_view and _emptied_through(connection, table)) or [oid_of(table)]:
        for (child,) in connection.execute(statement("table_heirs", oid=oid)):
            raise PricingError(f"emptying {table} would empty {child}, which inherits from it; use upsert")
        for (child,) in connection.execute(statement("table_cascades", oid=oid, is_view=sql.Literal(is_view))):
            raise PricingError(f"emptying {table} would change {child} through its foreign key; use upsert")


def _emptied_through(connection: Connection, view: TableName) -> list[sql.Composed]:
    """The catalog does not tell the table that a view writes from those that it only reads. The plan does."""
    explain = sql.SQL("EXPLAIN (VERBOSE, FORMAT JSON) DELETE FROM {}").format(sql.Identifier(*view))
    ((statements,),) = connection.execute(explain)
    plans = (each["Plan"] for each in statements if isinstance(each, dict))
    return [
        sql.SQL("({})").format(
            statement("table_oid", schema=sql.Literal(plan["Schema"]), name=sql.Literal(plan["Relation Name"]))
        )
        for plan in plans
        if plan.get("Operation") == "Delete" and "Relation Name" in plan
    ]
