"""How tables, views and functions are declared, once for both engines. Types are GoogleSQL's."""

from dataclasses import dataclass
from typing import NamedTuple

from aws_pricing_to_bq.warehouse.dialect import with_parameters_as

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
    sql: str  # it names them as `@name`, so that it also runs as a query

    @property
    def body(self) -> str:
        return with_parameters_as(self.sql, {parameter.name: parameter.name for parameter in self.parameters})


@dataclass(frozen=True)
class Snapshot:
    """Rows that follow from the periods: BigQuery stores them in `table`, DuckDB computes them with `sql`."""

    table: Table
    sql: str

    @property
    def name(self) -> str:
        return self.table.name


Definition = Table | View | TableFunction | Snapshot
