"""BQ2PG's method: prepared INSERTs, sent in batches. Usage: inserts.py TABLE FILE

It is given every advantage: one transaction, and rows whose values are already text, one JSON array a line.
"""

import sys
from itertools import islice
from pathlib import Path

import msgspec
import psycopg

BATCH_ROWS = 1_000


def main(table: str, file: str) -> None:
    with psycopg.connect() as connection, Path(file).open("rb") as lines:
        rows, cursor = map(msgspec.json.decode, lines), connection.cursor()
        while batch := list(islice(rows, BATCH_ROWS)):
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(batch[0]))})", batch)


if __name__ == "__main__":
    main(*sys.argv[1:])
