"""How tables, views and functions are declared, once for both engines. Types are GoogleSQL's."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from aws_pricing_to_bq.warehouse.dialect import with_parameters_as


class Dataset(NamedTuple):
    """Tables that are shared together, or kept from others together."""

    setting: str  # the field of Settings that names it on BigQuery
    filled_by: str  # the command to suggest when one of its tables is missing
    is_confidential: bool = False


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
    _: KW_ONLY
    dataset: Dataset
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
    _: KW_ONLY
    dataset: Dataset


@dataclass(frozen=True)
class TableFunction:
    name: str
    description: str
    parameters: tuple[Column, ...]
    sql: str  # it names them as `@name`, so that it also runs as a query
    _: KW_ONLY
    dataset: Dataset

    @property
    def body(self) -> str:
        return with_parameters_as(self.sql, {parameter.name: parameter.name for parameter in self.parameters})


@dataclass(frozen=True)
class Materialized:
    """Rows that follow from other tables. An engine stores them in `table`, or computes them with `sql`."""

    table: Table
    sql: str

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def dataset(self) -> Dataset:
        return self.table.dataset


Definition = Table | View | TableFunction | Materialized


class Catalog:
    """Which dataset each bare name is in. A name that nothing declares is looked for in the first one."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.datasets: dict[str, Dataset] = {}
        self.add(definitions)
        self.default = next(iter(self.datasets.values()))

    def add(self, definitions: Iterable[Definition]) -> None:
        self.datasets |= {each.name: each.dataset for each in definitions}

    def dataset_of(self, name: str) -> Dataset:
        return self.datasets.get(name, self.default)
