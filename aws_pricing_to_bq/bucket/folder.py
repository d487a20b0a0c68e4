"""A local folder as a bucket."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

LOCK = "in-use.lock"


class FolderBucket:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()

    def uri(self, name: str) -> str:
        return str(self.root / name)

    def put(self, file: Path, name: str) -> None:
        target = self.root / name
        if file == target:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        arriving = target.with_name(f"{target.name}.part")
        shutil.move(file, arriving)
        arriving.replace(target)

    @contextmanager
    def fetched(self, name: str) -> Iterator[Path]:
        yield (self.root / name).resolve(strict=True)

    def names(self, folder: str = "") -> list[str]:
        walk = os.walk(self.root / folder)  # unlike a glob, it survives folders that vanish meanwhile
        return sorted(Path(at, file).relative_to(self.root).as_posix() for at, _, files in walk for file in files)

    def write_times(self, folder: str) -> dict[str, datetime]:
        times = {}
        for name in self.names(folder):
            with suppress(FileNotFoundError):
                times[name] = datetime.fromtimestamp((self.root / name).stat().st_mtime, UTC)
        return times

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)
            with suppress(OSError):  # the folder still has files
                (self.root / name).parent.rmdir()

    @contextmanager
    def workspace(self, folder: str) -> Iterator[Path]:
        path = self.root / folder
        path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(path / LOCK):
                yield path
        finally:
            with suppress(OSError):
                (path / LOCK).unlink(missing_ok=True)
                path.rmdir()

    def is_abandoned(self, folder: str) -> bool:
        lock = self.root / folder / LOCK
        try:
            with FileLock(lock, blocking=False):  # the system frees a dead process's lock
                lock.unlink(missing_ok=True)
        except Timeout:
            return False
        with suppress(OSError):
            lock.parent.rmdir()
        return True
