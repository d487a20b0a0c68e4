"""`load` on another day than today, which the command line has no way to ask for."""

import sys
from datetime import UTC, datetime, timedelta

import aws_pricing_to_bq as pricing

if __name__ == "__main__":
    run = pricing.load(now=datetime.now(UTC) + timedelta(days=int(sys.argv[1])))
    print(f"rows={run.rows} changed={run.changed} failed={len(run.failures)}")
