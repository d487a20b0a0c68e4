"""Commands about what changed."""

import sys
from dataclasses import replace
from datetime import date, datetime
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aws_pricing_to_bq.cli.command import command
from aws_pricing_to_bq.cli.loading import RegionFilter, ServiceFilter, exit_if_any_failed
from aws_pricing_to_bq.cli.output import Format, FormatOption, print_rows
from aws_pricing_to_bq.cli.prices import Regions
from aws_pricing_to_bq.logs import tell

if TYPE_CHECKING:
    from aws_pricing_to_bq.loader.backfill import Backfill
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


def _day_option(help: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help=help)


Out = Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="Where to write the page.")]
Since = Annotated[datetime | None, _day_option("Only changes from this UTC day on, like 2026-03-01.")]
Until = Annotated[datetime | None, _day_option("Only changes up to and on this UTC day.")]
Services = Annotated[
    list[str] | None, typer.Option("--service", metavar="A,B", help="Only these services or Savings Plans.")
]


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
            since=_day(since),
            until=_day(until),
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
            library.connect(settings), out, since=_day(since), until=_day(until), service=service, region=region
        )
        print(f"wrote {out}")


@app.command()
def backfill(
    since: Annotated[datetime, _day_option("The first day to cover, like 2025-01-01.")],
    until: Annotated[datetime | None, _day_option("The last day to cover; else up to the recorded days.")] = None,
    service_filter: ServiceFilter = None,
    region_filter: RegionFilter = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and write nothing.")] = False,
    style: FormatOption = Format.table,
) -> None:
    """Load past prices from AWS's archive, which has about one version a month.

    It is safe to interrupt and repeat. Exits with 3 if some files could not be loaded.

    Example: aws-pricing-to-bq backfill --since 2025-01-01 --service-filter AmazonS3 --region-filter us-east-1
    """
    with command("backfill") as settings:
        from aws_pricing_to_bq import library

        outcome = library.backfill(
            since.date(),
            _day(until),
            settings,
            services=service_filter,
            regions=region_filter,
            dry_run=dry_run,
        )
        for offer, group in groupby(outcome.without_regions, lambda version: version.offer):
            days = ", ".join(str(version.begin) for version in group)
            tell(f"skipped {offer} of {days}: the archive has no regional files for those versions")
        if dry_run:
            _show_plan(outcome, style)
        else:
            counts = f"files={len(outcome.spans)} rows={outcome.rows} skipped_versions={len(outcome.without_regions)}"
            print(f"{counts} elapsed={outcome.elapsed_s:.1f}s")
        exit_if_any_failed(outcome.failures)


def _day(moment: datetime | None) -> date | None:
    return moment.date() if moment else None


def _show_plan(outcome: "Backfill", style: Format) -> None:
    from aws_pricing_to_bq.warehouse.rows import Rows

    columns = ("action", "service_code", "region_code", "offer_type", "version", "valid_from", "valid_to")
    steps = [
        ("prolong" if s.only_prolongs else "download", *s.file.key, s.file.version, s.valid_from, s.valid_to)
        for s in outcome.spans
    ]
    print_rows(Rows(columns, steps), style)
    tell(f"dry run: files={len(steps)}; nothing was written")
