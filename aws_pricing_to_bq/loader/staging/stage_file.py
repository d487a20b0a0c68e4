"""Streams one offer file into shards: each row once, with a digest of its content."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from io import BytesIO
from itertools import count, repeat
from operator import itemgetter
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from aws_pricing_to_bq.loader.staging.messages import Stage, StagedFile
from aws_pricing_to_bq.loader.staging.shards import Shards
from aws_pricing_to_bq.pricelist.block_reader import read_blocks
from aws_pricing_to_bq.pricelist.flatten import Flattener, ProductRow, Products, RateRow, Rates
from aws_pricing_to_bq.pricelist.problems import BadFileError
from aws_pricing_to_bq.pricelist.source import Source, Transfer

_IDS_PER_JOB = 10_000  # above any number of attempts
_BUCKETS = 16
_AFTER_BRACE = itemgetter(slice(1, None))
# Sorted keys: AWS keeps no order, and another order is no change.
_ENCODER = msgspec.json.Encoder(decimal_format="number", order="deterministic")


class Outputs(NamedTuple):
    products: Shards
    rates: Shards


def stage_file(job: Stage, source: Source, outputs: Outputs, transfer: Transfer, include_reserved: bool) -> StagedFile:
    """A file is read again only for what shows too late: repeated keys, or terms that turn out unreadable."""
    ids = count(job.job * _IDS_PER_JOB)
    left_out = set() if include_reserved else {"Reserved"}
    unknown: set[str] = set()
    repeated: set[int] = set()

    def consume(chunks: Iterator[bytes]) -> _Pass:
        reading = _Pass(next(ids), outputs, Flattener(left_out | unknown), repeated)
        reading.write(reading.flattener.batches(read_blocks(chunks, job.file.key.offer_type)))
        return reading

    for _ in range(2):
        reading = source.read(job.file.url, consume, transfer=transfer)
        unknown |= reading.flattener.unknown_term_types
        new_repeats = reading.repeated_keys() - repeated
        repeated |= new_repeats
        if not new_repeats and not unknown & reading.dates.keys():
            return StagedFile(
                file=job.file,
                file_id=reading.file_id,
                publication_date=reading.flattener.publication_date,
                on_demand_date=reading.usual_date("OnDemand"),
                reserved_date=reading.usual_date("Reserved"),
                row_count=reading.row_count,
                reserved_count=reading.flattener.reserved_count,
                includes_reserved=include_reserved or not reading.flattener.reserved_count,
                size_bytes=transfer.position,
                unknown_term_types=sorted(unknown),
            )
    raise BadFileError("the file changed between two readings")


class _Keys:
    """Finds repeated keys with 8 bytes for each, where a set of them would take 100."""

    def __init__(self, kind: str, suspects: Collection[int]) -> None:
        self._kind, self._suspects = kind, suspects
        self._hashes = [array("q") for _ in range(_BUCKETS)]
        self._first_lines: dict[str, bytes] = {}

    def once_each(self, keys: Sequence[str], lines: list[bytes]) -> list[bytes]:
        appends = [bucket.append for bucket in self._hashes]
        for hashed in map(hash, keys):
            appends[hashed % _BUCKETS](hashed)
        if not self._suspects:
            return lines
        return [line for key, line in zip(keys, lines, strict=True) if self._is_first(key, line)]

    def _is_first(self, key: str, line: bytes) -> bool:
        if hash(key) not in self._suspects:
            return True
        first = self._first_lines.setdefault(key, line)
        if first != line:
            raise BadFileError(f"{self._kind} {key} appears twice, with different content")
        return first is line

    def repeated(self) -> set[int]:
        unclean = (bucket for bucket in self._hashes if len(set(bucket)) < len(bucket))
        return {hashed for bucket in unclean for hashed, times in Counter(bucket).items() if times > 1}


class _Pass:
    """One reading of a file."""

    def __init__(self, file_id: int, outputs: Outputs, flattener: Flattener, suspects: Collection[int]) -> None:
        self.file_id, self.flattener, self._outputs = file_id, flattener, outputs
        self.row_count = 0
        self.dates: dict[str, Counter[str | None]] = {}  # by term type, for those with rows
        self._skus, self._rate_codes = _Keys("product", suspects), _Keys("rate", suspects)

    def write(self, batches: Iterable[Products | Rates]) -> None:
        for batch in batches:
            if not batch.rows:
                continue
            if isinstance(batch, Products):
                lines = self._lines(batch.rows, [None] * len(batch.rows))
                self._outputs.products.write(self._skus.once_each([row.sku for row in batch.rows], lines))
            else:
                lines = self._lines(batch.rows, batch.dates)
                lines = self._rate_codes.once_each([row.rate_code for row in batch.rows], lines)
                self._outputs.rates.write(lines)
                self.row_count += len(lines)
                self.dates.setdefault(batch.term_type, Counter()).update(batch.dates)

    def _lines(self, rows: Sequence[ProductRow | RateRow], dates: Sequence[str | None]) -> list[bytes]:
        """Each row's JSON with the file, date and digest put in front. Whole lists at a time keep the work in C."""
        encoded = BytesIO(_ENCODER.encode_lines(rows)).readlines()
        # 62 bits leave room to add a date to the digest in SQL. It is quoted, as BigQuery asks of one past 2^53.
        digests = _ENCODER.encode([digest >> 2 for digest in map(xxh3_64_intdigest, encoded)])[1:-1].split(b",")
        starts = {
            day: b'{"file":%d,%b"digest":"' % (self.file_id, b'"date":"%b",' % day.encode() if day else b"")
            for day in set(dates)
        }
        parts = zip(map(starts.__getitem__, dates), digests, repeat(b'",'), map(_AFTER_BRACE, encoded), strict=False)
        return list(map(b"".join, parts))

    def repeated_keys(self) -> set[int]:
        return self._skus.repeated() | self._rate_codes.repeated()

    def usual_date(self, term_type: str) -> date | None:
        """None if any term has no date, which could otherwise not be told from the usual one."""
        counts = self.dates.get(term_type)
        if not counts or None in counts:
            return None
        return date.fromisoformat(max((times, str(day)) for day, times in counts.items())[1])
