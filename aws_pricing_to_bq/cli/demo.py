"""The tour that needs no network and no account."""

import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import typer

from aws_pricing_to_bq import logs
from aws_pricing_to_bq.cli.command import reported

app = typer.Typer()

_TOUR = (
    "price m7g.large",
    "compare m7g.large --region us-west-2",
    "quote --service s3 --region us-east-1 --usage-type TimedStorage-ByteHrs --quantity 614400",
    'estimate "12 m7g.large" "1 db.m7g.xlarge engine=postgres multi-az" "500GB rds-gp3 multi-az" "40TB s3" '
    '"200M lambda-requests" "5TB egress" --region us-east-1,eu-west-1 --term on-demand,1yr --discount 9%',
    "changes --service s3",
    "cur load bill",
    "cur show buying",
)


@app.command()
def demo(context: typer.Context) -> None:
    """Load invented prices and an invented bill into a temporary warehouse, and show some answers.

    Example: aws-pricing-to-bq demo
    """
    program = _program()
    with reported("demo"):
        from aws_pricing_to_bq.demo import load_days, sandbox
        from aws_pricing_to_bq.sample.bill import write_bill

        print("Every price here is invented, and so is the bill. The demo uses a temporary warehouse, not yours.\n")
        with sandbox() as settings:
            logs.log.setLevel(settings.log_level)
            for story, run in load_days(settings):
                print(f"{run.day}  rows={run.rows} changed={run.changed} skipped={run.skipped}  ({story})", flush=True)
            write_bill(Path("bill"), datetime.now(UTC).date())
            for line in _TOUR:
                print(f"\n$ aws-pricing-to-bq {line}", flush=True)
                if status := context.find_root().command.main(shlex.split(line), standalone_mode=False):
                    raise typer.Exit(status)
        print("\nTo load real prices into aws_pricing.duckdb (leave the filters out for all of them):")
        print(f"  {program} load --service-filter AmazonEC2,AmazonS3 --region-filter us-east-1")


def _program() -> str:
    """As the user started it, since the script may not be on their PATH."""
    python, here = Path(sys.executable), Path.cwd()
    if Path(sys.argv[0]).name != "__main__.py":
        return sys.argv[0]
    return f"{python.relative_to(here) if python.is_relative_to(here) else python} -m aws_pricing_to_bq"
