"""The tour that needs no network and no account."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from aws_pricing_to_bq import logs
from aws_pricing_to_bq.cli.command import reported
from aws_pricing_to_bq.cli.output import print_rows

app = typer.Typer()

_QUERY = "SELECT service_code, term_type, COUNT(*) AS prices FROM aws_pricing GROUP BY 1, 2 ORDER BY 1, 2"


@app.command()
def demo() -> None:
    """Load invented prices into a temporary warehouse and show some answers.

    Example: aws-pricing-to-bq demo
    """
    with reported("demo"), TemporaryDirectory(prefix="aws-pricing-demo-") as folder:
        from aws_pricing_to_bq import library
        from aws_pricing_to_bq.demo import demo_settings, load_days

        logs.log.setLevel("WARNING")
        settings = demo_settings(Path(folder))
        print("Every price here is invented. The demo uses a temporary warehouse, not yours.\n")
        for story, run in load_days(settings):
            print(f"{run.day}  rows={run.rows} changed={run.changed} skipped={run.skipped}  ({story})")
        warehouse = library.connect(settings)
        print(f'\n$ aws-pricing-to-bq query "{_QUERY}"')
        print_rows(warehouse.query(_QUERY))
        print("\nTo load real prices into aws_pricing.duckdb (leave the filters out for all of them):")
        print(f"  {_program()} load --service-filter AmazonEC2,AmazonS3 --region-filter us-east-1")


def _program() -> str:
    """As the user started it, since the script may not be on their PATH."""
    python, here = Path(sys.executable), Path.cwd()
    if Path(sys.argv[0]).name != "__main__.py":
        return sys.argv[0]
    return f"{python.relative_to(here) if python.is_relative_to(here) else python} -m aws_pricing_to_bq"
