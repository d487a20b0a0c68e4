"""Streams an export's shards, one at a time, as CSV for COPY."""

from collections.abc import Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.values import as_text

BATCH_ROWS = 2_048
_READ_BYTES = 1 << 16  # of each column at a time; the default is a whole row group, of whatever size
# Every value is quoted, so the one thing that is not, an empty field, is NULL.
_CSV = pyarrow.csv.WriteOptions(include_header=False, quoting_style="all_valid", batch_size=BATCH_ROWS)


def csv_blocks(exports: Exports, manifest: Manifest, json_columns: Collection[str]) -> Generator[bytes]:
    """A thread prepares each block while the server reads the one before."""
    with closing(_blocks(exports, manifest, json_columns)) as blocks, ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: next(blocks, None))
        while (block := coming.result()) is not None:
            coming = thread.submit(lambda: next(blocks, None))
            yield block


def _blocks(exports: Exports, manifest: Manifest, json_columns: Collection[str]) -> Generator[bytes]:
    for shard in manifest.shards:
        name = exports.path(manifest.export_id, shard)
        with exports.bucket.fetched(name) as file:
            for batch in _batches(file, exports.bucket.uri(name), len(manifest.columns)):
                texts = {
                    column.name: as_text(column, values, as_json=column.name in json_columns)
                    for column, values in zip(manifest.columns, batch.columns, strict=True)
                }
                yield _csv(texts)


def _batches(file: Path, uri: str, width: int) -> Iterator[Any]:
    try:
        with pyarrow.parquet.ParquetFile(
            file, buffer_size=_READ_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as shard:
            if len(shard.schema_arrow) != width:
                raise PricingError(f"{uri} does not have the columns of its manifest")
            yield from shard.iter_batches(BATCH_ROWS, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise PricingError(f"{uri} is damaged: {error}") from error


def _csv(texts: dict[str, Any]) -> bytes:
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.record_batch(texts), sink, _CSV)
    block: bytes = sink.getvalue().to_pybytes()
    if b"\0" in block:  # the server would refuse it without saying where
        name = next(name for name, values in texts.items() if pc.any(pc.match_substring(values, "\0")).as_py())
        raise PricingError(f'column "{name}" holds a NUL character, which PostgreSQL cannot store in text')
    return block
