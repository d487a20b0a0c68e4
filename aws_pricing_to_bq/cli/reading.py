"""Commands that read the warehouse as it is."""

from typing import Annotated

import typer

from aws_pricing_to_bq.cli.command import command
from aws_pricing_to_bq.cli.output import Format, FormatOption, print_rows

app = typer.Typer()


@app.command()
def runs(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to show.")] = 10,
    max_age: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="Exit with 1 if no run this recent succeeded: 90m, 26h, 2d."),
    ] = None,
    style: FormatOption = Format.table,
) -> None:
    """Show the latest runs, newest first.

    Example: aws-pricing-to-bq runs --max-age 26h
    """
    with command("runs") as settings:
        from aws_pricing_to_bq import library
        from aws_pricing_to_bq.loader import audit

        age = None if max_age is None else audit.parse_age(max_age)
        warehouse = library.connect(settings)
        print_rows(audit.recent_runs(warehouse, limit), style)
        if age is not None:
            audit.require_recent_success(warehouse, age)


@app.command()
def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="GoogleSQL; the product's tables go by their bare names.")],
    style: FormatOption = Format.table,
) -> None:
    """Run one read-only query.

    Example: aws-pricing-to-bq query "SELECT service_code, COUNT(*) AS prices FROM aws_pricing GROUP BY 1"
    """
    with command("query") as settings:
        from aws_pricing_to_bq import library

        with library.connect(settings).stream_user_query(sql) as rows:
            print_rows(rows, style)
