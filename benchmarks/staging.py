"""Staging alone, which is all that a Cloud Run Job's own cores do."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.measure import MB, Measured, heading, measure, program, require_same, show
from benchmarks.server import serving


def stage(url: str, module: str, *options: object) -> Measured:
    with TemporaryDirectory() as folder:
        return measure(program(module, folder, *options), {"AWS_PRICING_BASE_URL": url})


def beside_original(title: str, folder: Path) -> None:
    heading(title)
    with serving(folder) as url:
        theirs, ours = stage(url, "rivals.original"), stage(url, "stage_only")
    require_same("rows", theirs.count("rows"), ours.count("rows"))
    show(
        "original's method", theirs, f"{theirs.count('rows'):,} rows, {theirs.count('staged_bytes') / MB:.0f} MB staged"
    )
    ratios = f"{theirs.wall_s / ours.wall_s:.1f}x in wall time, {theirs.cpu_s / ours.cpu_s:.1f}x in CPU"
    show("ours", ours, f"{ratios}; {ours.count('staged_bytes') / MB:.0f} MB staged; worker {ours.peak_child_mb:.0f} MB")


def main() -> None:
    beside_original("Staging one 500 MB EC2-like file", inputs.ec2_500mb())
    beside_original("Staging one 500 MB Savings Plan file", inputs.plan_500mb())


if __name__ == "__main__":
    main()
