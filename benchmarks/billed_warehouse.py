"""A DuckDB warehouse that adds up what BigQuery would bill for the statements that it is sent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from aws_pricing_to_bq import library
from aws_pricing_to_bq.costs import store
from aws_pricing_to_bq.warehouse import Parameters
from aws_pricing_to_bq.warehouse.bigquery import BigQuery
from aws_pricing_to_bq.warehouse.dialect import for_duckdb, parse
from aws_pricing_to_bq.warehouse.duckdb import DuckDB
from aws_pricing_to_bq.warehouse.rows import Rows
from aws_pricing_to_bq.warehouse.schema import Snapshot, Table
from aws_pricing_to_bq.warehouse.tables import HISTORY, LIVE
from benchmarks.scans import Scan, scans

_LEAST_PER_TABLE = 10 * 2**20
_FIXED_BYTES = {"BIGNUMERIC": 32, "NUMERIC": 16, "BOOL": 1, "DATE": 8, "INT64": 8, "TIMESTAMP": 8}


class BilledWarehouse(DuckDB):
    rows_per_transaction = BigQuery.rows_per_transaction
    history_statements = BigQuery.history_statements

    def __init__(self, path: Path, memory_mb: int = 12_000) -> None:
        super().__init__(path, memory_mb=memory_mb)
        self.billed = 0
        self.scans: list[Scan] = []
        stored = [each.table if isinstance(each, Snapshot) else each for each in library.definitions()]
        self._tables = {t.name: t for t in (*stored, *store.definitions(store.Preferences())) if isinstance(t, Table)}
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

    def refresh_live(self, generation: int, changed_in: int) -> None:
        if self._live_generation < changed_in:
            self._bill(LIVE.sql, None)
            self._live_generation = generation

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
