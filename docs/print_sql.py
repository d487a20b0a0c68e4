"""Prints a view, table function or model as it is sent: `make sql NAME=cloudstats`, with `ENGINE=duckdb` translated."""

import sys

from aws_pricing_to_bq.costs.models import build
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.dataset.setup import DEFINITIONS
from aws_pricing_to_bq.errors import UnknownNameError
from aws_pricing_to_bq.warehouse.duckdb.translation import for_duckdb
from aws_pricing_to_bq.warehouse.schema import Table


def queries() -> dict[str, str]:
    models = {model.table.name: build.query_of(model, Preferences()) for model in build.models(Preferences())}
    return {each.name: each.sql for each in DEFINITIONS if not isinstance(each, Table)} | models


def main(name: str = "", engine: str = "bigquery") -> None:
    if name not in (known := queries()):
        sys.exit(f"{UnknownNameError('model', name, known)}" if name else f"NAME is one of: {', '.join(known)}")
    print(for_duckdb(known[name])[0][0] if engine == "duckdb" else known[name])


if __name__ == "__main__":
    main(*sys.argv[1:])
