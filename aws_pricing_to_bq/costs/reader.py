"""Fetches and unpacks one report file, has it converted, and says which billing periods it holds."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
from isal import igzip, isal_zlib

from aws_pricing_to_bq.costs.conversion import Conversion, exactly
from aws_pricing_to_bq.costs.deliveries import chunk_of
from aws_pricing_to_bq.costs.mapping import SQL
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.costs.sources import File
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.warehouse.duckdb import Connection, offline_config

REVISION = 1  # raise it when the same file would give other line items, so that it is read again


@contextmanager
def file_reader(workspace: Path, *, memory_mb: int) -> Iterator[Connection]:
    config = offline_config(memory_mb)
    config |= {"temp_directory": str(workspace / "spill"), "preserve_insertion_order": False}
    with duckdb.connect(config=config) as connection:
        connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_external_file_cache = false")
        yield connection


def convert(connection: Connection, file: File, target: Path, preferences: Preferences) -> list[Part]:
    """Writes `target`, unless the file has no lines."""
    copy, unpacked, tidy = spares = [target.with_suffix(suffix) for suffix in (".copy", ".text", ".tidy")]
    connection.execute("SET enable_progress_bar = false")
    try:
        path = _unpack(file.store.fetch(file.path, copy), unpacked, str(file))
        if chunk_of(file.path) and path.stat().st_size < 100 and not path.read_bytes().strip():
            return []  # AWS empties the chunks that a delivery no longer needs
        conversion = Conversion(connection, str(file), preferences, target)
        layout = conversion.of_parquet(path) if _starts_with(path, b"PAR1") else conversion.of_csv(path, tidy)
    finally:
        for spare in spares:
            spare.unlink(missing_ok=True)
    rows = connection.execute(SQL("read/contents", file=exactly(target))).fetchall()
    if not rows:
        target.unlink()
    return [Part(payer, month, layout, *totals) for payer, month, *totals in rows]


def have_same_lines(connection: Connection, first: Path, second: Path) -> bool:
    digests = (
        connection.execute(f"SELECT SUM(hash(lines)) FROM read_parquet({exactly(path)}) AS lines").fetchall()
        for path in (first, second)
    )
    return next(digests) == next(digests)


def _unpack(path: Path, spare: Path, shown_as: str) -> Path:
    """Unlike DuckDB's own unpacking, this notices a file that was cut short."""
    try:
        with ExitStack() as stack:
            if _starts_with(path, b"\x1f\x8b"):
                packed = stack.enter_context(igzip.open(path))  # type: ignore[no-untyped-call]
            elif _starts_with(path, b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(path))
                names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/", name)]
                if len(names) != 1:
                    raise PricingError(f"{shown_as} holds {len(names)} files, where AWS packs one CSV file; unpack it")
                packed = stack.enter_context(archive.open(names[0]))
            else:
                return path
            shutil.copyfileobj(packed, stack.enter_context(spare.open("wb")), 1 << 20)
    except (EOFError, igzip.BadGzipFile, zipfile.BadZipFile, zlib.error, isal_zlib.error) as error:  # type: ignore[misc]
        raise PricingError(f"{shown_as} is damaged or cut short: {error}") from None
    return spare


def _starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(mark)) == mark
