"""Converts a load's files side by side, and keeps the results in the bucket for as long as the load needs them."""

import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from msgspec.structs import replace

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.bucket.clean_up import remove_staged
from aws_pricing_to_bq.costs.ingest import reader
from aws_pricing_to_bq.costs.ingest.deliveries import Delivery
from aws_pricing_to_bq.costs.ingest.sources import File
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse.duckdb.config import Connection, offline_config

_OWN_FILE = re.compile(r"(cur-[0-9a-f]{32})/.+")


class Chunk(NamedTuple):
    delivery: Delivery
    file: File
    fingerprint: str  # the same fingerprint means the same line items


def chunks_of(deliveries: Iterable[Delivery], preferences: Preferences) -> dict[str, Chunk]:
    """By fingerprint."""
    how = (reader.REVISION, sorted(preferences.tags), preferences.name_tag)
    chunks = {}
    for delivery in deliveries:
        for file in delivery.files:
            fingerprint = sha256(repr((how, delivery.identity, str(file), file.version)).encode()).hexdigest()[:32]
            chunks[fingerprint] = Chunk(delivery, file, fingerprint)
    return chunks


class Staging:
    def __init__(self, bucket: Bucket, folder: str, workspace: Path, memory_mb: int) -> None:
        self._bucket, self._folder, self._workspace, self._memory_mb = bucket, folder, workspace, memory_mb
        self._uploaded: set[str] = set()
        self.parts: dict[str, list[Part]] = {}  # of each converted chunk, by fingerprint
        self.errors: dict[str, PricingError] = {}  # of those that could not be, and so have no parts
        self._digests: dict[str, int] = {}

    def convert(self, chunks: Iterable[Chunk], preferences: Preferences) -> None:
        if not (waiting := [chunk for chunk in chunks if chunk.fingerprint not in self.parts]):
            return
        threads = offline_config(self._memory_mb)["threads"]
        with reader.file_reader(self._workspace, memory_mb=self._memory_mb) as connection:
            cursors, idle = [connection.cursor() for _ in range(threads)], SimpleQueue[Connection]()
            for cursor in cursors:
                idle.put(cursor)

            def convert_one(chunk: Chunk) -> None:
                log.info("reading %s", chunk.file)
                cursor, parts = idle.get(), []
                try:
                    parts = reader.convert(cursor, chunk.file, self._path(chunk.fingerprint), preferences)
                except PricingError as error:
                    self.errors[chunk.fingerprint] = error
                finally:
                    idle.put(cursor)
                described = {"file": str(chunk.file), "fingerprint": chunk.fingerprint, "file_periods": len(parts)}
                self.parts[chunk.fingerprint] = [replace(part, **described) for part in parts]

            with ThreadPoolExecutor(threads) as pool:
                try:
                    list(pool.map(convert_one, waiting))
                finally:
                    pool.shutdown(wait=False, cancel_futures=True)
                    for cursor in cursors:
                        cursor.interrupt()

    def digests(self, fingerprints: Collection[str]) -> dict[str, int]:
        """Of these converted chunks' lines, by fingerprint."""
        if unknown := [
            fingerprint
            for fingerprint in fingerprints
            if fingerprint not in self._digests and fingerprint not in self._uploaded
        ]:
            with reader.file_reader(self._workspace, memory_mb=self._memory_mb) as connection:
                self._digests |= {
                    fingerprint: reader.digest_of_lines(connection, self._path(fingerprint)) for fingerprint in unknown
                }
        return {fingerprint: self._digests[fingerprint] for fingerprint in fingerprints if fingerprint in self._digests}

    def upload(self, fingerprint: str) -> str:
        """The converted chunk's URI in the bucket."""
        name = f"{self._folder}/{self._path(fingerprint).name}"
        if fingerprint not in self._uploaded:
            self._bucket.put(self._path(fingerprint), name)
            self._uploaded.add(fingerprint)
        return self._bucket.uri(name)

    def _path(self, fingerprint: str) -> Path:
        return self._workspace / f"{fingerprint}.parquet"


@contextmanager
def staging(bucket: Bucket, run_id: str, memory_mb: int) -> Iterator[Staging]:
    """The rows are confidential, so afterwards this run's files are removed, and those that dead runs left."""
    folder = f"cur-{run_id}"
    with bucket.workspace(folder) as workspace:
        try:
            yield Staging(bucket, folder, workspace, memory_mb)
        finally:
            remove_staged(bucket, folder, _OWN_FILE)
