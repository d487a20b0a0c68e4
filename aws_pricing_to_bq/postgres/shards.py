"""Streams an export's shards, one at a time, in COPY's text format, which the server reads faster than CSV."""

from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.values import ColumnKind, as_text

_FIRST_BATCH_ROWS, _BATCH_ROWS, _BATCH_BYTES = 32, 2_048, 4 << 20
_READ_BYTES = 1 << 16  # of each column at a time; the default is a whole row group, of whatever size
_ESCAPES = {b"\\": b"\\\\", b"\t": b"\\t", b"\n": b"\\n", b"\r": b"\\r"}  # the backslash must go first


def copy_blocks(exports: Exports, manifest: Manifest, kinds: Mapping[str, ColumnKind]) -> Generator[bytes]:
    """A thread prepares each block while the server reads the one before."""
    with closing(_blocks(exports, manifest, kinds)) as blocks, ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: next(blocks, None))
        while (block := coming.result()) is not None:
            coming = thread.submit(lambda: next(blocks, None))
            yield block


def _blocks(exports: Exports, manifest: Manifest, kinds: Mapping[str, ColumnKind]) -> Generator[bytes]:
    for shard in manifest.shards:
        name = exports.path(manifest.export_id, shard)
        with exports.bucket.fetched(name) as file:
            for batch in _batches(file, exports.bucket.uri(name), len(manifest.columns)):
                texts = {
                    column.name: as_text(column, values, kinds.get(column.name, "other"))
                    for column, values in zip(manifest.columns, batch.columns, strict=True)
                }
                yield _lines(texts)


def _batches(file: Path, uri: str, width: int) -> Iterator[Any]:
    try:
        with pyarrow.parquet.ParquetFile(
            file, buffer_size=_READ_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as shard:
            if len(shard.schema_arrow) != width:
                raise PricingError(f"{uri} does not have the columns of its manifest")
            for group in range(shard.num_row_groups):
                # Nothing in the file says how wide the rows are once unpacked, so each batch sizes the next.
                for batch in shard.iter_batches(_FIRST_BATCH_ROWS, [group], use_threads=False):
                    yield batch
                    fitting = _BATCH_BYTES * batch.num_rows // (batch.nbytes + 1)
                    shard.reader.set_batch_size(max(1, min(fitting, _BATCH_ROWS)))
    except (pa.ArrowException, OSError) as error:
        raise PricingError(f"{uri} is damaged: {error}") from error


def _lines(texts: dict[str, Any]) -> bytes:
    *others, last = (_escaped(name, values).fill_null("\\N") for name, values in texts.items())
    lines = pc.binary_join_element_wise(*others, pc.binary_join_element_wise(last, "", "\n"), "\t")
    return _characters(lines)


def _escaped(name: str, values: Any) -> Any:
    characters = _characters(values)  # searching these at once is far quicker than searching each value
    if b"\0" in characters:  # the server would refuse it without saying where
        raise PricingError(f'column "{name}" holds a NUL character, which PostgreSQL cannot store in text')
    for character, escape in _ESCAPES.items():
        if character in characters:
            values = pc.replace_substring(values, character, escape)
    return values


def _characters(values: Any) -> bytes:
    """All the values, end to end."""
    _, offsets, data = values.buffers()
    ends = memoryview(offsets).cast("i")
    start, end = ends[values.offset], ends[values.offset + len(values)]
    return bytes(data[start:end]) if data else b""
