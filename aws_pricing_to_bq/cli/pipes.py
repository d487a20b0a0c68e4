"""Lets a command finish, with its own exit code, when the reader of its output leaves early, as `head` does.

Any other failure to write results, such as a full disk, is raised once, so that the exit does not meet it again.
"""

import io
import sys
from collections.abc import Iterable
from itertools import takewhile
from typing import Any, TypeVar

T = TypeVar("T")

_STDERR = 2


class _Pipe(io.FileIO):
    is_broken = False

    def write(self, content: Any) -> int:
        try:
            return len(content) if self.is_broken else super().write(content)
        except OSError as error:
            self.is_broken = True
            if isinstance(error, BrokenPipeError) or self.fileno() == _STDERR:
                return len(content)
            raise OSError(error.errno, error.strerror, "cannot write the output") from None


def survive_closed_pipes() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            is_prompt = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=is_prompt))


def while_read(rows: Iterable[T]) -> Iterable[T]:
    """Ends once nobody reads stdout, so that no more rows are fetched."""
    pipe = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return takewhile(lambda _: not pipe.is_broken, rows) if isinstance(pipe, _Pipe) else rows
