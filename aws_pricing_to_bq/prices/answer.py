"""What a question about prices returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aws_pricing_to_bq.warehouse.rows import Rows

Row = dict[str, Any]


@dataclass(frozen=True)
class Answer(Rows):
    """Rows, and what their reader should know: which snapshot they come from, and what is stale or missing."""

    notes: Sequence[str] = ()

    @classmethod
    def of(cls, columns: Sequence[str], rows: Sequence[Mapping[str, Any]], notes: Iterable[str]) -> "Answer":
        lines = list(notes)
        if len(currencies := sorted({row["currency"] for row in rows} - {None})) > 1:
            lines.append(f"These prices are in {' and '.join(currencies)}; none is converted, so compare within each.")
        return cls(columns, [tuple(row.get(name) for name in columns) for row in rows], lines)

    def with_columns(self, names: Sequence[str]) -> "Answer":
        return Answer(names, [[row[name] for name in names] for row in self], self.notes)

    def without_empty_columns(self) -> Rows:
        kept = [at for at in range(len(self.columns)) if any(row[at] not in (None, "") for row in self.tuples)]
        return Rows([self.columns[at] for at in kept], [[row[at] for at in kept] for row in self.tuples])
