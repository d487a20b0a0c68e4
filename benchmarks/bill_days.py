"""What a quiet day of prices costs `cur load`, and the time of `cur explain`. Usage: bill_days [LINES [RESOURCES]]"""

import shutil
import sys
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from aws_pricing_to_bq import library
from aws_pricing_to_bq.sample.bill import write_bill
from aws_pricing_to_bq.settings import Settings
from benchmarks.bills import END, bill, load_prices
from benchmarks.measure import PRODUCT, measure

_RUNS = 3


def quiet_day(folder: Path, resources: int) -> None:
    """24 months of daily lines, of which the last is delivered again with one more day."""
    print(f"A day's delivery on 24 months of {resources:,} resources")
    yesterday = END - timedelta(days=1)
    write_bill(folder / "bill", yesterday, days=729, layout="cur2-parquet", more_resources=resources)
    plain, quiet, scratch = load_prices(folder), folder / "quiet.duckdb", folder / "scratch.duckdb"
    command = [*PRODUCT, "cur", "load", folder / "bill", "--tag", "team"]
    measure(command, {"DUCKDB_PATH": plain})
    shutil.copy(plain, quiet)
    settings = Settings.model_construct(duckdb_path=quiet, aws_pricing_base_url=str(folder / "prices"))
    library.load(settings, now=datetime.combine(END, time(), UTC))

    def compare(name: str) -> None:
        seconds: dict[Path, list[float]] = {plain: [], quiet: []}
        for file in [plain, quiet] * _RUNS:
            shutil.copy(file, scratch)
            seconds[file].append(measure(command, {"DUCKDB_PATH": scratch}).wall_s)
        without, after = (median(each) for each in seconds.values())
        print(f"{name}: {without:.2f} s, and {after:.2f} s after a quiet day's load: {after / without:.2f}x")

    compare("cur load, nothing new")
    write_bill(folder / "bill", END, days=END.day, layout="cur2-parquet", more_resources=resources)
    compare("cur load, one more day")


def explaining(folder: Path, lines: int) -> None:
    print(f"Two months of about {lines:,} hourly lines")
    variables = {"DUCKDB_PATH": load_prices(folder)}
    measure([*PRODUCT, "cur", "load", bill(lines, "cur2-parquet", is_hourly=True), "--tag", "team"], variables)
    for options in ([], ["--by", "account,tag:team"]):
        seconds = median(measure([*PRODUCT, "cur", "explain", *options], variables).wall_s for _ in range(_RUNS))
        print(f"{' '.join(['cur explain', *options])}: {seconds:.2f} s")


def main(lines: int = 10_000_000, resources: int = 1_500) -> None:
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        quiet_day(Path(first), resources)
        explaining(Path(second), lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
