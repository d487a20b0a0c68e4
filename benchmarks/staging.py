"""Staging alone, which is all that a Cloud Run Job's own cores do."""

from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.measure import MB, Measured, heading, measure, program, require_same, show
from benchmarks.server import serving


def run(url: str, module: str, *options: object, prefix: tuple[str, ...] = ()) -> Measured:
    """One of the programs that take an empty folder."""
    with TemporaryDirectory() as folder:
        return measure((*prefix, *program(module, folder, *options)), {"AWS_PRICING_BASE_URL": url})


def _staged(measured: Measured) -> str:
    return f"staged {measured.count('text') / MB:.0f} MB of JSON, {measured.count('packed') / MB:.0f} MB gzipped"


def _compare(theirs: Measured, ours: Measured) -> None:
    require_same("rows", theirs.count("rows"), ours.count("rows"))
    ratios = f"{theirs.wall_s / ours.wall_s:.1f}x in wall time, {theirs.cpu_s / ours.cpu_s:.1f}x in CPU"
    show("ours", ours, f"{ratios}; {_staged(ours)}; largest worker {ours.peak_child_mb:.0f} MB")


def main() -> None:
    heading("Staging four 250 MB EC2-like files")
    with serving(inputs.ec2_4x250mb()) as url:
        tried = {threads: run(url, "rivals.original", "--threads", threads) for threads in (1, 3)}
        for threads, theirs in tried.items():
            show(f"original's method, threads={threads}", theirs, _staged(theirs))
        ours, on_one_core = run(url, "stage_only"), run(url, "stage_only", prefix=("taskset", "--cpu-list", "0"))
        _compare(min(tried.values(), key=lambda each: each.wall_s), ours)
        show("ours on one core", on_one_core, f"two cores are {on_one_core.wall_s / ours.wall_s:.2f}x as fast")
    shapes = {
        "one 500 MB EC2-like file": inputs.ec2_500mb,
        "one 550 MB Savings Plan file": inputs.plan_500mb,
        "one 250 MB EC2-like file, minified": inputs.ec2_250mb_minified,
    }
    for title, folder in shapes.items():
        heading(f"Staging {title}")
        with serving(folder()) as url:
            theirs = run(url, "rivals.original")
            _compare(show("original's method", theirs, _staged(theirs)), run(url, "stage_only"))


if __name__ == "__main__":
    main()
