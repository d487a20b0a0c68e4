"""The amounts of a report that a spreadsheet has saved: with decimal commas, or grouped in thousands."""

from collections.abc import Sequence
from functools import lru_cache

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.typed_input.csv_files import CsvFile
from aws_pricing_to_bq.typed_input.numbers import possible_readings, readings

EXPECTED = "a plain number, such as 1234.5"


class EditedAmounts:
    """Learns from the whole file how it writes them. `places` are their columns."""

    def __init__(self, file: CsvFile, places: Sequence[int]) -> None:
        self._file, self._places = file, places
        self._marks: set[str] = set()
        self._groups = False
        self._plain = lru_cache(10_000)(self._plain_text)
        note = lru_cache(10_000)(self._note)
        for _, cells in file.rows():
            for text in (cells[at] for at in places if at < len(cells)):
                if "," in text or "." not in self._marks:
                    note(text)

    def mended(self, line: int, cells: list[str]) -> list[str]:
        for at in self._places:
            if (plain := self._plain(cells[at])) is None:
                found = f"{self._file.names[at]} is {cells[at]!r}"
                raise PricingError(f"{self._file.shown_as}, line {line}: {found}; expected {EXPECTED}")
            cells[at] = plain
        return cells

    def _note(self, text: str) -> None:
        if len(found := readings(text)) == 1:
            ((mark, reading),) = found.items()
            if reading.has_decimals:
                self._marks.add(mark)
                self._groups |= reading.is_grouped

    def _plain_text(self, text: str) -> str | None:
        """None where it is ambiguous. What is no number at all is left for the conversion to judge."""
        point = min(self._marks) if len(self._marks) == 1 else None
        if not (possible := possible_readings(text, point, trusts_dot=not self._marks)):
            return text
        # A spreadsheet that expects the other mark turns 1.2340000000 into 12.340.000.000.
        is_doubtful = not self._groups and any(each.is_grouped and not each.has_decimals for each in possible)
        values = {each.value for each in possible}
        return None if is_doubtful or len(values) > 1 else f"{values.pop():f}"
