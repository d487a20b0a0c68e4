"""The result of a query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rows:
    """Iterates as dictionaries. Numbers are int or Decimal, timestamps are in UTC, and JSON is parsed."""

    columns: Sequence[str]
    tuples: Iterable[Sequence[Any]]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.tuples)

    def fetched(self) -> "Rows":
        return Rows(self.columns, list(self.tuples))

    def one(self) -> dict[str, Any]:
        (row,) = self
        return row
