"""The commands that read, and backfill."""

import shlex
from pathlib import Path

from benchmarks import inputs
from benchmarks.loading import Scratch, scratch
from benchmarks.measure import heading, show
from benchmarks.server import serving

_QUESTIONS = (
    "--help",
    "price m7g.large",
    "price --min-vcpu 8 --min-memory 32 --region eu-west-1",
    "compare m7g.large --region us-east-1",
    "quote --service AmazonS3 --region us-east-1 --usage-type TimedStorage-ByteHrs --quantity 614400",
    "search gp3 storage --region eu-west-1",
    "search fargate vcpu",
    "changes",
    "runs",
    "report --out {folder}/report.html",
)
_EXPORT = "SELECT service_code, region_code, sku, rate_code, description, price_per_unit FROM aws_pricing LIMIT {}"


def questions(title: str, warehouse: Scratch) -> None:
    heading(f"{title} (the middle of three runs)")
    for line in _QUESTIONS:
        arguments = [each.format(folder=warehouse.path.parent) for each in shlex.split(line)]
        runs = sorted((warehouse.cli(*arguments) for _ in range(3)), key=lambda each: each.wall_s)
        show(f"`{line.partition(' --out')[0]}`", runs[1])
    for rows in (100_000, 1_000_000):
        measured = warehouse.cli("query", _EXPORT.format(rows), "--format", "csv", keep_output=False)
        show(f"`query --format csv`, {rows:,} rows (one run)", measured)


def _backfill(title: str, archive: Path) -> None:
    with serving(archive) as url, scratch() as warehouse:
        show(f"{title}: load of the current version", warehouse.load(url))
        arguments = ("backfill", "--since", "2025-01-01")
        show(f"{title}: backfill", warehouse.cli(*arguments, AWS_PRICING_BASE_URL=url))
        show(f"{title}: backfill again", warehouse.cli(*arguments, AWS_PRICING_BASE_URL=url))


def main() -> None:
    with scratch() as warehouse:
        with serving(inputs.ec2_4x250mb()) as url:
            warehouse.load_on(-1, url)
        with serving(inputs.sample_beside_ec2()) as url:
            warehouse.load_on(0, url)
        questions("Questions on a million prices", warehouse)
    heading("Backfill")
    _backfill("12 versions of the demo's list", inputs.small_archive())
    _backfill("2 versions of four 250 MB files", inputs.large_archive())


if __name__ == "__main__":
    main()
