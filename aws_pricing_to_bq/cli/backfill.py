"""The command that loads past prices."""

from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from aws_pricing_to_bq.cli.command import command
from aws_pricing_to_bq.cli.loading import RegionFilter, ServiceFilter, exit_if_any_failed
from aws_pricing_to_bq.cli.options import day_of, day_option
from aws_pricing_to_bq.cli.output import Format, FormatOption, print_rows
from aws_pricing_to_bq.logs import tell

if TYPE_CHECKING:
    from aws_pricing_to_bq.loader.backfill.fill import Backfill

app = typer.Typer()


@app.command()
def backfill(
    since: Annotated[datetime, day_option("The first day to cover, like 2025-01-01.")],
    until: Annotated[datetime | None, day_option("The last day to cover; else up to the recorded days.")] = None,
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
            day_of(until),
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


def _show_plan(outcome: "Backfill", style: Format) -> None:
    from aws_pricing_to_bq.warehouse.rows import Rows

    columns = ("action", "service_code", "region_code", "offer_type", "version", "valid_from", "valid_to")
    steps = [
        ("extend" if s.only_extends else "download", *s.file.key, s.file.version, s.valid_from, s.valid_to)
        for s in outcome.spans
    ]
    print_rows(Rows(columns, steps), style)
    tell(f"dry run: files={len(steps)}; nothing was written")
