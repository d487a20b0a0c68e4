"""An estimate of the monthly BigQuery bill, from the sizes of the rows in a loaded DuckDB file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from aws_pricing_to_bq.warehouse.schema import Table
from aws_pricing_to_bq.warehouse.tables import LIVE, PRODUCT_PERIODS, RATE_PERIODS

_GIB, _TIB = 2**30, 2**40
# US list prices, in dollars.
_PER_TIB_READ, _FREE_TIB = 6.25, 1
_LOGICAL_PER_GIB, _PHYSICAL_PER_GIB = 0.02, 0.04  # a month; half of that for a partition unchanged for 90 days
_FIXED_BYTES = {"BIGNUMERIC": 32, "BOOL": 1, "DATE": 8, "INT64": 8, "TIMESTAMP": 8}
_ORIGINAL_COLUMNS = 23
_PERIOD_READS_A_DAY = 5  # history, the swap, the summary of changes, and an UPDATE and a DELETE billed in full


def _logical_bytes(connection: duckdb.DuckDBPyConnection, table: Table, columns: int | None = None) -> int:
    sizes = (
        f"COUNT({c.name}) * {_FIXED_BYTES[c.type]}"
        if c.type in _FIXED_BYTES
        else f"COALESCE(SUM(strlen({c.name}) + {2 * (c.type == 'STRING')}), 0)"
        for c in table.columns[:columns]
    )
    return int(connection.sql(f"SELECT {' + '.join(sizes)} FROM {table.name}").fetchall()[0][0])


def _packed_bytes(connection: duckdb.DuckDBPyConnection) -> int:
    """BigQuery's own compression cannot be measured here. Parquet with zstd, in clustering order, stands in."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "sample.parquet")
        one_region = "FROM aws_pricing WHERE region_code = 'us-east-1' ORDER BY service_code, sku"
        connection.sql(one_region).write_parquet(str(file), compression="zstd")
        ((share,),) = connection.sql("SELECT AVG((region_code = 'us-east-1')::INT) FROM rate_periods").fetchall()
        return int(file.stat().st_size / share)


def _line(name: str, daily_read: int, stored: int, per_gib: float, days: int) -> None:
    queries = max(0, 30 * daily_read / _TIB - _FREE_TIB) * _PER_TIB_READ
    storage = stored / _GIB * per_gib * (1 + min(days, 90) + max(0, days - 90) / 2)
    print(f"| {name} | {30 * daily_read / _TIB:.2f} | {queries:.2f} | {storage:.2f} | {queries + storage:.2f} |")


def estimate(path: Path) -> None:
    with duckdb.connect(path, read_only=True, config={"autoinstall_known_extensions": False}) as connection:
        theirs, ours = (_logical_bytes(connection, LIVE.table, columns) for columns in (_ORIGINAL_COLUMNS, None))
        periods = sum(_logical_bytes(connection, table) for table in (PRODUCT_PERIODS, RATE_PERIODS))
        packed = _packed_bytes(connection)
    print("\n### Estimated BigQuery bill for the twelfth month\n")
    print(
        f"A snapshot is {ours / _GIB:.1f} GiB ({theirs / _GIB:.1f} in the original's columns), {packed / _GIB:.2f} GiB"
    )
    print(f"packed. The periods are {periods / _GIB:.1f} GiB.\n")
    print("| | TiB read | queries $ | storage $ | total $ |\n|---|--:|--:|--:|--:|")
    _line("the original: reads two snapshots a day", 2 * theirs, theirs, _LOGICAL_PER_GIB, 365)
    for billing, stored, price in (("logical", ours, _LOGICAL_PER_GIB), ("physical", packed, _PHYSICAL_PER_GIB)):
        for days, kept in ((365, "all history"), (30, "`HISTORY_RETENTION_DAYS=30`")):
            _line(f"ours, {billing} billing, {kept}", _PERIOD_READS_A_DAY * periods, stored, price, days)
