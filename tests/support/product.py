"""The product as a user has it: variables, a warehouse and a price list."""

import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

from typer.testing import CliRunner

from aws_pricing_to_bq import library
from aws_pricing_to_bq.cli import app
from aws_pricing_to_bq.settings import Settings

FIRST_DAY = date(2026, 3, 1)


def day(number):
    return FIRST_DAY + timedelta(days=number - 1)


class Product:
    def __init__(self, engine, variables):
        self.engine = engine
        self.variables = variables  # change them freely between calls
        self._runs = 0

    @property
    def settings(self):
        return Settings(**{name.lower(): value for name, value in self.variables.items()})

    @property
    def warehouse(self):
        return library.connect(self.settings)

    def load(self, on=None, **options):
        """Load on `day(on)`, or today."""
        self._runs += 1
        now = on and datetime.combine(day(on), datetime.min.time(), UTC) + timedelta(seconds=self._runs)
        return library.load(self.settings, now=now, **options)

    def query(self, sql, **parameters):
        return library.query(sql, self.settings, **parameters)

    def tuples(self, sql, **parameters):
        return [tuple(row.values()) for row in self.query(sql, **parameters)]

    def value(self, sql, **parameters):
        ((value,),) = self.tuples(sql, **parameters)
        return value

    def prices(self, on=None):
        """By service, region and rate code: the live prices, or those of `day(on)`. A doubled row fails."""
        source = "aws_pricing_history WHERE ingestion_date = @day" if on else "aws_pricing"
        sql = f"SELECT service_code, region_code, rate_code, price_per_unit FROM {source}"
        rows = self.tuples(sql, day=day(on or 1))
        prices = {row[:3]: row[3] for row in rows}
        assert len(prices) == len(rows), "a row is doubled"
        return prices

    def cli(self, *arguments):
        """Run a command in this process. The result has exit_code, stdout and stderr."""
        return CliRunner().invoke(app, [*map(str, arguments)], env=self.variables, catch_exceptions=False)

    def json(self, *arguments):
        result = self.cli(*arguments, "--format", "json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def start(self, *arguments, program=("-m", "aws_pricing_to_bq"), **options):
        """Run a command as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, *program, *map(str, arguments)]
        return subprocess.Popen(command, env=os.environ | self.variables, **pipes | options)
