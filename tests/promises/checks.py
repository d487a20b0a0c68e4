"""What several promises have in common."""

import os
from datetime import UTC, datetime

import pytest

from tests.support.product import FIRST_DAY

# A load on the emulator takes seconds. By default it runs a test of each promise; THOROUGH=1 runs them all.
THOROUGH = bool(os.getenv("THOROUGH"))
thorough = pytest.mark.skipif(not THOROUGH, reason="slow; set THOROUGH=1")
on_bigquery_if_thorough = pytest.mark.parametrize("product", ["duckdb", *["bigquery"] * THOROUGH], indirect=True)


def today():
    """As a number for `product.load(on=...)`. A process of its own always loads today."""
    return (datetime.now(UTC).date() - FIRST_DAY).days + 1


def statuses(product):
    return [status for (status,) in product.tuples("SELECT status FROM pricing_runs ORDER BY started_at")]


def last_error(product):
    return product.value("SELECT error FROM pricing_runs ORDER BY started_at DESC LIMIT 1")


def failure_line(result):
    """The one line with which a command failed."""
    assert result.exit_code == 1 and "Traceback" not in result.stderr, result.stderr
    (line,) = [line for line in result.stderr.splitlines() if not line[:2].isdecimal()]  # log lines start with a time
    return line
