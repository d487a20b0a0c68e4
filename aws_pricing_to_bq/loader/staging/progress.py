"""A progress bar for staging, shown on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int, int], None]  # files done, bytes done, bytes expected


@contextmanager
def progress_bar(file_count: int) -> Iterator[Report | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        "{task.fields[files]}",
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, "left", console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, files=f"0/{file_count} files")
        yield lambda files, done, total: bar.update(
            task, completed=done, total=total, files=f"{files}/{file_count} files"
        )
