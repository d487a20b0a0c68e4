"""The head of a CSV file as people save it: its separator, and the header below any title."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aws_pricing_to_bq.errors import PricingError

MAX_LINE_CHARS = 2_000_000
_MAX_TITLE_LINES = 50


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int


def find_header(path: Path, shown_as: str, is_header: Callable[[Sequence[str]], bool]) -> Header | None:
    with _text(path, shown_as) as lines:
        for number, line in enumerate(islice(lines, _MAX_TITLE_LINES), 1):
            for separator in ",;\t|":
                names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if is_header(names):
                    return Header([name.strip() for name in names], separator, number)
    return None


def records(path: Path, shown_as: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    with _text(path, shown_as) as lines:
        reader = csv.reader(islice(lines, header.line, None), delimiter=header.separator, skipinitialspace=True)
        start = 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield header.line + start, cells
            start = reader.line_num + 1


@contextmanager
def _text(path: Path, shown_as: str) -> Iterator[Iterator[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield iter(lambda: file.readline(MAX_LINE_CHARS), "")
    except UnicodeDecodeError:
        raise PricingError(f"{shown_as} is not UTF-8 text; save it as CSV in UTF-8") from None
    except csv.Error as error:
        raise PricingError(f"{shown_as} is not CSV: {error}") from None
