"""Converts a load's files side by side, and keeps the results in the bucket for as long as the load needs them."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.bucket.clean_up import remove_staged
from aws_pricing_to_bq.costs import reader
from aws_pricing_to_bq.costs.deliveries import Delivery
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.costs.sources import File
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse.duckdb import offline_config

_OWN_FILE = re.compile(r"(cur-[0-9a-f]{32})/.+")


class Chunk(NamedTuple):
    delivery: Delivery
    file: File
    stamp: str  # the same stamp means the same line items


def chunks_of(deliveries: Iterable[Delivery], preferences: Preferences) -> dict[str, Chunk]:
    """By stamp."""
    how = (reader.REVISION, sorted(preferences.tags), preferences.name_tag)
    chunks = {}
    for delivery in deliveries:
        for file in delivery.files:
            stamp = sha256(repr((how, delivery.identity, str(file), file.version)).encode()).hexdigest()[:32]
            chunks[stamp] = Chunk(delivery, file, stamp)
    return chunks


class Staging:
    def __init__(self, bucket: Bucket, folder: str, workspace: Path, memory_mb: int) -> None:
        self._bucket, self._folder, self._workspace, self._memory_mb = bucket, folder, workspace, memory_mb
        self._uploaded: set[str] = set()
        self.parts: dict[str, list[Part]] = {}  # of each converted chunk, by stamp

    def convert(self, chunks: Iterable[Chunk], preferences: Preferences) -> None:
        if not (waiting := [chunk for chunk in chunks if chunk.stamp not in self.parts]):
            return
        with reader.file_reader(self._workspace, memory_mb=self._memory_mb) as connection:
            cursors = {chunk.stamp: connection.cursor() for chunk in waiting}

            def convert_one(chunk: Chunk) -> list[Part]:
                log.info("reading %s", chunk.file)
                parts = reader.convert(cursors[chunk.stamp], chunk.file, self._path(chunk.stamp), preferences)
                return [replace(p, file=str(chunk.file), stamp=chunk.stamp, file_periods=len(parts)) for p in parts]

            with ThreadPoolExecutor(offline_config(self._memory_mb)["threads"]) as pool:
                try:
                    self.parts.update(zip(cursors, pool.map(convert_one, waiting), strict=True))
                finally:
                    pool.shutdown(wait=False, cancel_futures=True)
                    for cursor in cursors.values():
                        cursor.interrupt()

    def are_copies(self, first: str, second: str) -> bool:
        if {first, second} & self._uploaded:
            return False  # they were compared before they went
        with reader.file_reader(self._workspace, memory_mb=self._memory_mb) as connection:
            return reader.have_same_lines(connection, self._path(first), self._path(second))

    def upload(self, stamp: str) -> str:
        """The converted chunk's URI in the bucket."""
        name = f"{self._folder}/{self._path(stamp).name}"
        if stamp not in self._uploaded:
            self._bucket.put(self._path(stamp), name)
            self._uploaded.add(stamp)
        return self._bucket.uri(name)

    def _path(self, stamp: str) -> Path:
        return self._workspace / f"{stamp}.parquet"


@contextmanager
def staging(bucket: Bucket, run_id: str, memory_mb: int) -> Iterator[Staging]:
    """The rows are confidential, so afterwards this run's files are removed, and those that dead runs left."""
    folder = f"cur-{run_id}"
    with bucket.workspace(folder) as workspace:
        try:
            yield Staging(bucket, folder, workspace, memory_mb)
        finally:
            remove_staged(bucket, folder, _OWN_FILE)
