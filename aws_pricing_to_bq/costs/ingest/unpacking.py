"""Unpacks a gzip or zip file. Unlike DuckDB's own unpacking, this notices one that was cut short."""

import re
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from isal import igzip, isal_zlib

from aws_pricing_to_bq.costs.ingest.conversion import open_report
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.typed_input.csv_files import MAX_LINE_BYTES

PARQUET_MARK = b"PAR1"
MAX_RATIO, _ANY_RATIO_UP_TO = 500, 256 << 20  # AWS's reports unpack to 10 to 50 times their size


def unpacked(path: Path, spare: Path, shown_as: str) -> Path:
    """The file itself, or its content at `spare`."""
    try:
        with ExitStack() as stack:
            if starts_with(path, b"\x1f\x8b"):
                packed = stack.enter_context(igzip.open(path))  # type: ignore[no-untyped-call]
            elif starts_with(path, b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(path))
                names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/", name)]
                if len(names) != 1:
                    raise PricingError(f"{shown_as} holds {len(names)} files, where AWS packs one CSV file; unpack it")
                packed = stack.enter_context(archive.open(names[0]))
            else:
                return path
            _copy(packed, spare, shown_as, max(_ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size))
    except (EOFError, igzip.BadGzipFile, zipfile.BadZipFile, zlib.error, isal_zlib.error) as error:  # type: ignore[misc]
        raise PricingError(f"{shown_as} is damaged or cut short: {error}") from None
    return spare


def starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def _copy(packed: IO[bytes], target: Path, shown_as: str, limit: int) -> None:
    start = packed.read(MAX_LINE_BYTES) + packed.readline(MAX_LINE_BYTES)
    target.write_bytes(start)
    if len(start) >= MAX_LINE_BYTES and not start.startswith(PARQUET_MARK):
        open_report(target, shown_as)  # what has no header is not worth unpacking
    with target.open("ab") as file:
        while block := packed.read(MAX_LINE_BYTES):
            if len(block) == MAX_LINE_BYTES and not (
                b"\n" in block or b"\r" in block or start.startswith(PARQUET_MARK)
            ):
                raise PricingError(f"{shown_as} has a line over the limit of {MAX_LINE_BYTES:,} characters")
            if file.tell() + len(block) > limit:
                raise PricingError(
                    f"{shown_as} unpacks to over {MAX_RATIO} times its size; if it is a report, unpack it"
                )
            file.write(block)
