"""Keeps confidential files from the machine's other users. The owner's and the group's rights stay."""

import logging
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aws_pricing_to_bq.logs import tell


@contextmanager
def creating_private_files() -> Iterator[None]:
    before = os.umask(0o077)
    os.umask(before | stat.S_IRWXO)
    try:
        yield
    finally:
        os.umask(before)


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & stat.S_IRWXO


def make_private(path: Path, *beside: Path) -> None:
    """Files, or folders with all that is in them. Says so if anything changed."""
    has_changed = False
    try:
        for each in (each for top in (path, *beside) for each in (top, *top.rglob("*"))):
            with suppress(FileNotFoundError):
                if not is_private(each):
                    each.chmod(each.stat().st_mode & ~stat.S_IRWXO)
                    has_changed = has_changed or is_private(each)  # some file systems have no such rights
    except OSError as error:
        tell(f"Other users of this machine can read the bill in {path}: {error.strerror}.", logging.WARNING)
    if has_changed:
        tell(f"{path} can hold your bill, so it was closed to the machine's other users; its group's rights stay.")
