"""How tables, views and functions are declared, once for both engines. Types are GoogleSQL's."""

from dataclasses import dataclass
from typing import NamedTuple

COST_PREFIXES = ("cloudstats", "cur_")  # on BigQuery, these names live in the cost dataset


class Column(NamedTuple):
    name: str
    type: str
    description: str = ""
    required: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    cluster_by: tuple[str, ...] = ()
    partition_by: str | None = None  # a DATE column
    requires_partition_filter: bool = False
    long_texts: tuple[str, ...] = ()  # columns that are mostly long, alike and distinct: DuckDB packs them with zstd

    @property
    def column_list(self) -> str:
        return ", ".join(column.name for column in self.columns)


@dataclass(frozen=True)
class View:
    name: str
    description: str
    sql: str


@dataclass(frozen=True)
class TableFunction:
    name: str
    description: str
    parameters: tuple[Column, ...]
    sql: str


@dataclass(frozen=True)
class Snapshot:
    """Rows that follow from the periods: BigQuery stores them in `table`, DuckDB computes them with `sql`."""

    table: Table
    sql: str

    @property
    def name(self) -> str:
        return self.table.name


Definition = Table | View | TableFunction | Snapshot
