"""Named files in Cloud Storage or in a local folder. Names are relative and use `/`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Protocol


class Bucket(Protocol):
    def uri(self, name: str) -> str:
        """What the warehouse calls this file."""

    def put(self, file: Path, name: str) -> None:
        """Move a local file in. It appears whole or not at all."""

    def fetched(self, name: str) -> AbstractContextManager[Path]:
        """The file on local disk, for a while. A missing one is a FileNotFoundError."""

    def names(self, folder: str = "") -> list[str]:
        """Every file below the folder, sorted."""

    def write_times(self, folder: str) -> dict[str, datetime]:
        """When each of those was written, by the storage's own clock."""

    def delete(self, names: Iterable[str]) -> None:
        """Files that are gone already are no error."""

    def workspace(self, folder: str) -> AbstractContextManager[Path]:
        """A local place to write files on their way to the folder, which counts as in use meanwhile."""

    def is_abandoned(self, folder: str) -> bool:
        """Whether the process that was filling the folder is certainly gone."""
