"""`cur load` with its models, beside DuckDB copying the same files into a table. Usage: bills [LINES [LAYOUT...]]"""

import json
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from aws_pricing_to_bq import library
from aws_pricing_to_bq.sample.bill import Layout, write_bill
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.settings import Settings
from benchmarks import inputs
from benchmarks.measure import MB, PRODUCT, heading, measure, require_same, show

END = date(2026, 12, 31)
_COPY = """
import duckdb, sys
offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
with duckdb.connect(sys.argv[1], config=offline) as connection:
    reader = "read_parquet" if sys.argv[2].endswith(".parquet") else "read_csv"
    statement = f"CREATE TABLE lines AS FROM {reader}(?, hive_partitioning = false)"
    print(f"rows={connection.execute(statement, [sys.argv[2:]]).fetchone()[0]}")
"""


def bill(lines: int, layout: Layout, *, is_hourly: bool) -> Path:
    """Two months of hourly lines, or a year of daily ones, which summing by day hardly makes fewer."""
    months, days, lines_a_day = (2, 61, 24) if is_hourly else (12, 365, 1)

    def write(folder: Path) -> None:
        size = {"more_resources": lines // (days * lines_a_day), "files_per_month": max(1, lines // months // 10**6)}
        write_bill(folder, END, days=days, layout=layout, is_hourly=is_hourly, **size)

    write.__name__ = f"bill_{lines}_{layout}_{'hourly' if is_hourly else 'daily'}"
    return inputs.cached(write)()


def load_prices(folder: Path) -> Path:
    """Prices for every day of the bill, so that the models which join them have all their work to do."""
    settings = Settings.model_construct(duckdb_path=folder / "bill.duckdb", aws_pricing_base_url=str(folder / "prices"))
    publish_sample(PriceTree(Path(settings.aws_pricing_base_url)), Edition("20260101000000"))
    library.load(settings, now=datetime(2026, 1, 1, tzinfo=UTC))
    return settings.duckdb_path


def beside_copy(lines: int, layout: Layout, *, is_hourly: bool = True) -> None:
    folder = bill(lines, layout, is_hourly=is_hourly)
    files = sorted([*folder.rglob("*.gz"), *folder.rglob("*.parquet")])
    size = sum(file.stat().st_size for file in files) / MB
    heading(f"{'An hourly' if is_hourly else 'A daily'} bill as {layout}: {len(files)} files, {size:.0f} MB")
    with TemporaryDirectory() as scratch:
        copy = measure([sys.executable, "-c", _COPY, Path(scratch, "copy.duckdb"), *files])
        Path(scratch, "copy.duckdb").unlink()
        variables = {"DUCKDB_PATH": load_prices(Path(scratch))}
        command = [*PRODUCT, "cur", "load", folder, "--tag", "team", "--format", "json"]
        ours, again = measure(command, variables), measure(command, variables)
        check = measure([*PRODUCT, "cur", "check"], variables)
    require_same("lines", copy.count("rows"), sum(period["record_cnt"] for period in json.loads(ours.output)))
    show("DuckDB's copy", copy, f"{copy.count('rows'):,} lines")
    show("cur load", ours, f"{ours.wall_s / copy.wall_s:.1f}x the wall time, {ours.cpu_s / copy.cpu_s:.1f}x the CPU")
    show("cur load, nothing new", again)
    show("cur check", check)


def main(lines: int = 10_000_000, layouts: tuple[Layout, ...] = ("cur2-csv", "cur2-parquet")) -> None:
    for layout in layouts:
        beside_copy(lines, layout)
    beside_copy(lines, layouts[-1], is_hourly=False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *([tuple(sys.argv[2:])] if sys.argv[2:] else []))
