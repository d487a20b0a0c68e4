"""CSV files as people save them: the separator, the header below any title, and the line of each row."""

import csv
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aws_pricing_to_bq.errors import PricingError

MAX_LINE_BYTES = 2_000_000
_MAX_TITLE_LINES = 50


class CsvFile(NamedTuple):
    path: Path
    shown_as: str
    names: list[str]
    separator: str
    header_line: int
    is_padded: bool  # the header has spaces around its names

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, trimmed, with the line on which it starts."""
        lines = islice(_lines(self.path, self.shown_as), self.header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        start = self.header_line + 1
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield start, cells
                start = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise PricingError(f"{self.shown_as}, line {start}: a quote is out of place ({error})") from None

    def tidied(self, target: Path) -> "CsvFile":
        """The same rows in the plainest form. Slow, so it is for files that were edited, or are faulty."""
        with target.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["DuckDB takes the first line end that it sees for that of every row"])
            for line, cells in self.rows():
                if len(cells) < len(self.names) or any(cells[len(self.names) :]):
                    counts = f"it has {len(cells)} fields, and the header has {len(self.names)}"
                    raise PricingError(f"{self.shown_as}, line {line}: {counts}")
                writer.writerow(cells[: len(self.names)])
        return self._replace(path=target, separator=",", header_line=1, is_padded=False)


def open_csv(path: Path, shown_as: str, is_header: Callable[[Sequence[str]], bool]) -> CsvFile | None:
    """None where none of the first lines is a header."""
    with closing(_lines(path, shown_as)) as lines:
        for number, line in enumerate(islice(lines, _MAX_TITLE_LINES), 1):
            for separator in ",;\t|":
                cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
                if is_header(cells):
                    names = [cell.strip().strip('"') for cell in cells]
                    return CsvFile(path, shown_as, names, separator, number, names != cells)
    return None


def _lines(path: Path, shown_as: str) -> Generator[str, None, None]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise PricingError(f"{shown_as}, line {number}: it is over the limit of {MAX_LINE_BYTES:,} characters")
            try:
                line.encode()
            except UnicodeEncodeError:
                raise PricingError(f"{shown_as}, line {number}: this is not UTF-8 text; save it as UTF-8") from None
            yield line
