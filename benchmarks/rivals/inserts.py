"""BQ2PG's method: prepared INSERTs, sent in batches, here pipelined and in one transaction.

Usage: inserts.py TABLE SOURCE. The source is an export's folder or, to leave out the cost of decoding, a file of JSON
arrays whose values are already text.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec
import psycopg
import pyarrow.parquet

BATCH_ROWS = 1_000


def batches(source: Path) -> Iterator[list[Sequence[object]]]:
    if source.is_dir():
        for shard in sorted(source.glob("*.parquet")):
            for batch in pyarrow.parquet.ParquetFile(shard).iter_batches(BATCH_ROWS):
                yield list(zip(*batch.to_pydict().values(), strict=True))
        return
    with source.open("rb") as lines:
        while batch := list(map(msgspec.json.decode, islice(lines, BATCH_ROWS))):
            yield batch


def main(table: str, source: str) -> None:
    with psycopg.connect() as connection, connection.cursor() as cursor:
        for batch in batches(Path(source)):
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(batch[0]))})", batch)


if __name__ == "__main__":
    main(*sys.argv[1:])
