"""The Cloud Run Job's entry point."""

import typer

from aws_pricing_to_bq.cli.loading import job

if __name__ == "__main__":
    typer.run(job)
