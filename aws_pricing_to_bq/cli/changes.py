"""Commands about what changed."""

import sys
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from aws_pricing_to_bq.cli.command import command
from aws_pricing_to_bq.cli.options import Out, Regions, Services, Since, Until, day_of
from aws_pricing_to_bq.cli.output import Format, FormatOption, print_rows
from aws_pricing_to_bq.logs import tell

if TYPE_CHECKING:
    from aws_pricing_to_bq.warehouse.rows import Rows

app = typer.Typer()

_TABLE_ROWS = 50
_TABLE_COLUMNS = (
    "change_date",
    "change_type",
    "service_code",
    "region_code",
    "old_price",
    "new_price",
    "percent",
    "currency",
    "unit",
    "rate_code",
)


@app.command()
def changes(
    since: Since = None,
    until: Until = None,
    service: Services = None,
    region: Regions = None,
    change_type: Annotated[
        list[str] | None, typer.Option("--type", metavar="KIND", help="Only added, removed or repriced rates.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, max=10**9, metavar="N", help="Most rows, or 0 for all: 50 in a table, else all."),
    ] = None,
    style: FormatOption = Format.table,
) -> None:
    """Show the rates that AWS added, removed or repriced: the newest day first, and in it the largest moves.

    Example: aws-pricing-to-bq changes --since 2026-03-01 --service ec2 --region us-east-1
    """
    with command("changes") as settings:
        from aws_pricing_to_bq import library
        from aws_pricing_to_bq.prices.changes import stream_changes

        is_table = style is Format.table
        with stream_changes(
            library.connect(settings),
            since=day_of(since),
            until=day_of(until),
            service=service,
            region=region,
            change_type=change_type,
            limit=_TABLE_ROWS if limit is None and is_table else limit,
        ) as answer:
            if not is_table:
                print_rows(answer, style)
            elif first := list(islice(answer.tuples, 1)):
                print_rows(_for_reading(replace(answer, tuples=chain(first, answer.tuples))))
        sys.stdout.flush()
        for note in answer.notes:
            tell(note)


def _for_reading(changes: "Rows") -> "Rows":
    """The columns of a table, with what a price alone does not tell written into the description."""
    from aws_pricing_to_bq.prices.changes import described
    from aws_pricing_to_bq.warehouse.rows import Rows

    return Rows((*_TABLE_COLUMNS, "description"), ((*map(row.get, _TABLE_COLUMNS), described(row)) for row in changes))


@app.command()
def report(
    out: Out,
    since: Since = None,
    until: Until = None,
    service: Services = None,
    region: Regions = None,
) -> None:
    """Write one self-contained page: freshness, runs, changes, the largest moves and prices over time.

    Example: aws-pricing-to-bq report --out prices.html --since 2026-01-01
    """
    with command("report") as settings:
        from aws_pricing_to_bq import library
        from aws_pricing_to_bq.report.prices import write_report

        write_report(
            library.connect(settings), out, since=day_of(since), until=day_of(until), service=service, region=region
        )
        print(f"wrote {out}")
