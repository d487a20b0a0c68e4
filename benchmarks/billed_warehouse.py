"""A DuckDB warehouse that adds up what BigQuery would bill for the statements that it is sent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from aws_pricing_to_bq.costs import store
from aws_pricing_to_bq.dataset.setup import DEFINITIONS
from aws_pricing_to_bq.dataset.tables import HISTORY
from aws_pricing_to_bq.warehouse import Parameters
from aws_pricing_to_bq.warehouse.bigquery.engine import BigQuery
from aws_pricing_to_bq.warehouse.dialect import parse
from aws_pricing_to_bq.warehouse.duckdb.engine import DuckDB
from aws_pricing_to_bq.warehouse.duckdb.translation import for_duckdb
from aws_pricing_to_bq.warehouse.rows import Rows
from aws_pricing_to_bq.warehouse.schema import Catalog, Materialized, Table
from benchmarks.scans import Scan, scans

_LEAST_PER_TABLE = 10 * 2**20
_FIXED_BYTES = {"BIGNUMERIC": 32, "NUMERIC": 16, "BOOL": 1, "DATE": 8, "INT64": 8, "TIMESTAMP": 8}


class BilledWarehouse(DuckDB):
    rows_per_transaction = BigQuery.rows_per_transaction

    def __init__(self, path: Path, memory_mb: int = 12_000) -> None:
        definitions = (*DEFINITIONS, *store.definitions(store.Preferences()))
        super().__init__(path, Catalog(definitions), memory_mb=memory_mb)
        self.materializer = self  # so that it is sent the statements that BigQuery is
        self.billed = 0
        self.scans: list[Scan] = []
        stored = [each.table if isinstance(each, Materialized) else each for each in definitions]
        self._tables = {t.name: t for t in stored if isinstance(t, Table)}
        self._sizes: dict[str, dict[str, int]] = {}
        self._live_generation = 0

    def stream(self, sql: str, parameters: Parameters | None = None) -> AbstractContextManager[Rows]:
        self._bill(sql, parameters)
        return super().stream(sql, parameters)

    def execute(self, statements: Sequence[str], parameters: Parameters | None = None) -> None:
        for sql in statements:
            self._bill(sql, parameters)
        super().execute([sql for sql in statements if HISTORY.name not in sql.partition("\n")[0]], parameters)
        self._sizes.clear()

    @contextmanager
    def staged(self, table: Table, uris: Sequence[str]) -> Iterator[None]:
        self._tables[table.name] = table
        with super().staged(table, uris):
            yield

    def generation_of(self, definition: Materialized) -> int:
        return self._live_generation

    def replace(self, definition: Materialized, generation: int, latest_generation_sql: str) -> None:
        self._bill(definition.sql, None)
        self._live_generation = generation

    def expire_partitions(self, table: Table, days: int | None) -> None:
        """That is free."""

    def sizes(self, table: Table, where: str = "TRUE", parameters: Parameters | None = None) -> dict[str, int]:
        """The logical bytes of each column, in the rows that the condition leaves."""
        ((sql, names),) = for_duckdb(f"SELECT * FROM {table.name} WHERE {where}")
        values = {name: (parameters or {})[name] for name in sorted(names)}
        if (key := repr((sql, values))) not in self._sizes:
            sums = (
                f'COUNT("{c.name}") * {_FIXED_BYTES[c.type]}'
                if c.type in _FIXED_BYTES
                else f'COALESCE(SUM(strlen("{c.name}"::VARCHAR) + {2 * (c.type == "STRING")}), 0)'
                for c in table.columns
            )
            with self.connection(read_only=True) as connection:
                (row,) = connection.execute(f"SELECT {', '.join(sums)} FROM ({sql})", values).fetchall()
            self._sizes[key] = {column.name: size for column, size in zip(table.columns, row, strict=True)}
        return self._sizes[key]

    def _bill(self, sql: str, parameters: Parameters | None) -> None:
        for statement in parse(sql):
            read: Counter[str] = Counter()
            for scan in scans(statement, self._tables):
                self.scans.append(scan)
                sizes = self.sizes(scan.table, " AND ".join(scan.filters.values()) or "TRUE", parameters)
                read[scan.table.name] += sum(sizes[column] for column in scan.columns)
            self.billed += sum(max(size, _LEAST_PER_TABLE) for size in read.values())
