"""Converts one report file into Parquet line items, and says which billing periods it holds."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import NoReturn

import duckdb
from isal import igzip, isal_zlib

from aws_pricing_to_bq.costs import csv_files, tables
from aws_pricing_to_bq.costs.csv_files import Header
from aws_pricing_to_bq.costs.mapping import SQL, Mapped, Mapping, SourceColumn, is_report
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.costs.sources import File
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.warehouse.dialect import for_duckdb
from aws_pricing_to_bq.warehouse.duckdb import Connection, literal

REVISION = 1  # raise it when the same file would give other line items, so that it is read again
_SAMPLE_ROWS = 200
_DECIMAL_COMMA = re.compile(r"\s*-?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))(?:[eE][-+]?\d+)?\s*")


@contextmanager
def file_reader(workspace: Path, *, memory_mb: int, threads: int) -> Iterator[Connection]:
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": f"{memory_mb}MiB",
        "threads": threads,
        "temp_directory": str(workspace / "spill"),
        "preserve_insertion_order": False,
    }
    with duckdb.connect(config=config) as connection:
        connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_external_file_cache = false")
        yield connection


def convert(connection: Connection, file: File, target: Path, preferences: Preferences) -> list[Part]:
    """Writes `target`, unless the file has no lines."""
    copy, unpacked = target.with_suffix(".copy"), target.with_suffix(".text")
    connection.execute("SET enable_progress_bar = false")
    with ExitStack() as cleanup:
        for spare in (copy, unpacked):
            cleanup.callback(spare.unlink, missing_ok=True)
        path = _unpack(file.store.fetch(file.path, copy), unpacked, str(file))
        if path.stat().st_size < 100 and not path.read_bytes().strip():  # a chunk may be empty
            return []
        source = _Source(connection, path, str(file), preferences)
        source.write(target)
    rows = connection.execute(SQL("read/contents", file=_exactly(target))).fetchall()
    if not rows:
        target.unlink()
    return [Part(payer, month, source.layout, *totals) for payer, month, *totals in rows]


def have_same_lines(connection: Connection, first: Path, second: Path) -> bool:
    digests = (
        connection.execute(f"SELECT SUM(hash(lines)) FROM read_parquet({_exactly(path)}) AS lines").fetchall()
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


def _exactly(path: Path) -> str:
    """A name may hold quotes, or what looks like a pattern."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))


class _Source:
    def __init__(self, connection: Connection, path: Path, shown_as: str, preferences: Preferences) -> None:
        self._connection, self._path, self._shown_as = connection, path, shown_as
        self._header: Header | None = None
        self._preferences = preferences
        self._mapping = self._parquet() if _starts_with(path, b"PAR1") else self._csv()
        self._fields = self._mapping.fields(preferences)
        self.layout = f"{self._mapping.layout} {'CSV' if self._header else 'Parquet'}"

    def write(self, target: Path) -> None:
        rules = SQL("read/line_cost", charges=SQL("read/focus" if self._mapping.is_focus else "read/cur"))
        ((lines, _),) = for_duckdb(rules)
        columns = [c.name for c in tables.line_items(self._preferences).columns if c.name != "kind_id"]
        statement = SQL(
            "read/convert",
            typed=self._typed(),
            is_bad=" OR ".join(field.is_bad for field in self._fields),
            lines=lines,
            columns=", ".join(f'"{name}"' for name in columns),
            kind=", ".join(column.name for column in tables.KIND),
            target=literal(str(target)),
        )
        try:
            self._connection.execute(statement)
        except duckdb.OutOfMemoryException as error:
            raise PricingError(f"reading {self._shown_as} needs more memory; raise DUCKDB_MEMORY_MB") from error
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            self._explain(error)

    def _parquet(self) -> Mapping:
        self._table = f"read_parquet({_exactly(self._path)}, hive_partitioning = false)"
        try:
            described = self._connection.execute(f"DESCRIBE FROM {self._table}").fetchall()
        except duckdb.Error as error:
            raise PricingError(f"{self._shown_as} is damaged or cut short: {self._reason(error)}") from None
        self._table += f" AS file({', '.join(f'c{at}' for at in range(len(described)))})"
        return Mapping([SourceColumn(row[0], f"c{at}", row[1]) for at, row in enumerate(described)], self._shown_as)

    def _csv(self) -> Mapping:
        self._header = header = csv_files.find_header(self._path, self._shown_as, is_report)
        if not header:
            raise PricingError(
                f"{self._shown_as}, line 1: this is no Cost and Usage Report; "
                "it has no column lineItem/UnblendedCost, line_item_unblended_cost or BilledCost"
            )
        columns = [SourceColumn(name, f"c{at}", "VARCHAR") for at, name in enumerate(header.names)]
        self._table = SQL(
            "read/csv",
            file=_exactly(self._path),
            separator=literal(header.separator),
            skip=str(header.line),
            columns=str({column.sql: column.type for column in columns}),
        )
        costs = [at for at, name in enumerate(header.names) if name.lower().endswith("cost")]
        sample = islice(csv_files.records(self._path, self._shown_as, header), _SAMPLE_ROWS)
        has_commas = any(_DECIMAL_COMMA.fullmatch(cells[at]) for _, cells in sample for at in costs if at < len(cells))
        return Mapping(columns, self._shown_as, has_decimal_commas=has_commas)

    def _typed(self) -> str:
        return SQL(
            "read/typed",
            table=self._table,
            maps="".join(f", {each}" for each in self._mapping.parsed_maps()),
            fields=",\n".join(f'{field.typed} AS "{field.name}"' for field in self._fields),
            is_filled=" OR ".join(f"{field.raw} IS NOT NULL" for field in self._fields if field.is_bad != "FALSE"),
        )

    def _explain(self, error: duckdb.Error) -> NoReturn:
        """The quick path only notices a fault. This finds its place, however long that takes."""
        if "unreadable value" in str(error):
            self._refuse_first(f"({self._typed()})", [field for field in self._fields if field.is_bad != "FALSE"])
        if self._header and (line := re.search(r"CSV Error on Line: (\d+)", str(error))):
            counts = re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", str(error))
            reason = "a quote is out of place, or the text is not UTF-8"
            if counts:
                amount = counts[2] if int(counts[2]) < int(counts[1]) else "more"
                reason = f"it has {amount} fields, and the header has {counts[1]}"
            raise PricingError(f"{self._shown_as}, line {line[1]}: {reason}") from error
        if "JSON" in str(error):
            for column in self._mapping.json_columns():
                is_bad = f"NOT json_valid(NULLIF({column.sql}, ''))"
                self._refuse_first(self._table, [Mapped("", column.name, column.sql, "", "JSON", is_bad)])
        raise PricingError(f"{self._shown_as} cannot be read: {self._reason(error)}") from error

    def _refuse_first(self, rows: str, fields: Sequence[Mapped]) -> None:
        faults = " ".join(f"WHEN {f.is_bad} THEN ({at}, {f.raw}::VARCHAR)" for at, f in enumerate(fields))
        self._connection.execute("SET preserve_insertion_order = true")
        if not (first := self._connection.execute(SQL("read/first_fault", rows=rows, faults=faults)).fetchone()):
            return
        number, (at, value) = first
        place = f"row {number}"
        if self._header:
            records = csv_files.records(self._path, self._shown_as, self._header)
            place = f"line {next(islice(records, number - 1, None), (number + self._header.line,))[0]}"
        found = f"is {value[:60]!r}" if value else "is empty"
        raise PricingError(f"{self._shown_as}, {place}: {fields[at].shown_as} {found}; expected {fields[at].expected}")

    def _reason(self, error: duckdb.Error) -> str:
        return str(error).partition("\n")[0].replace(str(self._path), self._shown_as)
