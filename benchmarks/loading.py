"""Whole loads into DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.measure import MB, PRODUCT, Measured, heading, measure, program, require_same, show
from benchmarks.server import serving
from benchmarks.staging import run


@dataclass
class Scratch:
    """A warehouse of its own."""

    path: Path

    def cli(self, *arguments: object, keep_output: bool = True, **variables: object) -> Measured:
        return measure((*PRODUCT, *arguments), variables | {"DUCKDB_PATH": self.path}, keep_output=keep_output)

    def load(self, url: str, *arguments: object, **variables: object) -> Measured:
        return self.cli("load", *arguments, keep_output=True, AWS_PRICING_BASE_URL=url, **variables)

    def load_on(self, days_from_now: int, url: str) -> Measured:
        return measure(program("dated_load", days_from_now), {"DUCKDB_PATH": self.path, "AWS_PRICING_BASE_URL": url})

    @property
    def size_mb(self) -> float:
        return self.path.stat().st_size / MB


@contextmanager
def scratch() -> Iterator[Scratch]:
    with TemporaryDirectory() as folder:
        yield Scratch(Path(folder, "prices.duckdb"))


def first_load() -> None:
    heading("First load of four 250 MB EC2-like files into DuckDB")
    with serving(inputs.ec2_4x250mb()) as url, scratch() as warehouse:
        theirs = show("original's method, one thread, then DuckDB", run(url, "rivals.original", "--duckdb"))
        alone = show("DuckDB alone", run(url, "rivals.duckdb_alone"))
        ours = warehouse.load(url)
    require_same("rows", *(each.count("rows") for each in (theirs, alone, ours)))
    against_alone = (
        f"{alone.wall_s / ours.wall_s:.1f}x DuckDB alone, in {ours.peak_mb / alone.peak_mb:.0%} of its memory"
    )
    show("ours", ours, f"{theirs.wall_s / ours.wall_s:.1f}x the original's method; {against_alone}")
    for title, folder in {
        "one 500 MB file": inputs.ec2_500mb,
        "one 550 MB Savings Plan file": inputs.plan_500mb,
    }.items():
        with serving(folder()) as url, scratch() as warehouse:
            show(f"ours, {title}", warehouse.load(url))


def republication(warehouse: Scratch, before: Path, after: Path) -> Measured:
    """Returns the first load."""
    with serving(before) as url:
        first, size_mb = warehouse.load_on(-1, url), warehouse.size_mb
    show(
        "first load", first, f"{first.count('changed'):,} files, {first.count('rows'):,} prices, {size_mb:,.0f} MB file"
    )
    with serving(after) as url:
        second = warehouse.load_on(0, url)
    require_same("failures", 0, first.count("failed"), second.count("failed"))
    growth = f"the file grows {warehouse.size_mb / size_mb - 1:.1%}"
    show(
        "EC2 republished, 1% repriced", second, f"{second.wall_s / first.wall_s:.2f} of the first load's time; {growth}"
    )
    return first


def small_files() -> None:
    heading("5,000 small files with 30 ms of latency")
    with serving(inputs.small_files(), latency_s=0.03) as url, scratch() as warehouse:
        floor = show("only downloading", run(url, "rivals.download_only"))
        ours = warehouse.load(url)
        require_same("files", floor.count("files"), ours.count("changed"))
        show("ours", ours, f"{ours.wall_s / floor.wall_s:.2f} of that")
        floor = show("only discovery", run(url, "rivals.download_only", "--discover-only"))
        ours = warehouse.load(url)
        require_same("files", floor.count("files"), ours.count("skipped"))
        show("ours, nothing changed", ours, f"{ours.wall_s - floor.wall_s:.2f} s more")


def main() -> None:
    first_load()
    heading("The same four files, republished with every effective date moved")
    with scratch() as warehouse:
        republication(warehouse, inputs.ec2_4x250mb(), inputs.ec2_4x250mb_republished())
    small_files()


if __name__ == "__main__":
    main()
