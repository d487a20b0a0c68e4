"""One pass of DuckDB from a CSV or Parquet report to line items in Parquet. A fault is told by its line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn

import duckdb

from aws_pricing_to_bq.costs import tables
from aws_pricing_to_bq.costs.ingest.edited_amounts import EditedAmounts
from aws_pricing_to_bq.costs.ingest.mapping import SQL, Mapped, Mapping, SourceColumn, is_report
from aws_pricing_to_bq.costs.ingest.problems import BadLinesError, NoReportError
from aws_pricing_to_bq.costs.preferences import Preferences
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.typed_input.csv_files import CsvFile, open_csv
from aws_pricing_to_bq.warehouse.duckdb.config import Connection
from aws_pricing_to_bq.warehouse.duckdb.translation import escaped_path_literal, for_duckdb, literal

_NO_REPORT = (
    "this is no Cost and Usage Report; it has no column lineItem/UnblendedCost, line_item_unblended_cost or BilledCost"
)
_BAD_CONTENT = (duckdb.InvalidInputException, duckdb.ConversionException)


@dataclass
class Conversion:
    connection: Connection
    shown_as: str
    preferences: Preferences
    target: Path

    def of_parquet(self, path: Path) -> str:
        """Returns the report's format."""
        table = f"read_parquet({escaped_path_literal(path)}, hive_partitioning = false)"
        try:
            described = self.connection.execute(f"DESCRIBE FROM {table}").fetchall()
        except duckdb.Error as error:
            raise PricingError(f"{self.shown_as} is damaged or cut short: {_reason(error)}") from None
        columns = [SourceColumn(name, f"c{at}", type_) for at, (name, type_, *_) in enumerate(described)]
        table += f" AS file({', '.join(column.sql for column in columns)})"
        if not is_report([column.name for column in columns]):
            raise NoReportError(f"{self.shown_as}: {_NO_REPORT}")
        mapping = Mapping(columns, self.shown_as)
        with self._naming_months(table, mapping):
            self._write_or_explain(table, mapping, lambda number: f"row {number}")
        return f"{mapping.report_format} Parquet"

    def of_csv(self, path: Path, spare: Path) -> str:
        """Returns the report's format."""
        file = open_report(path, self.shown_as)
        columns = [SourceColumn(name, f"c{at}", "VARCHAR") for at, name in enumerate(file.names)]
        mapping = Mapping(columns, self.shown_as)
        report_format = f"{mapping.report_format} CSV"
        if not file.is_untidy:
            with suppress(*_BAD_CONTENT):  # the slow way below mends it, or finds the line
                self._write(_csv_table(file), mapping)
                return report_format
        with self._naming_months(_csv_table(file, ignores_errors=True), mapping):
            amounts = EditedAmounts(file, [at for at, column in enumerate(columns) if column in mapping.amounts])
            tidy = _csv_table(file.tidied(spare, amounts.mended))
            self._write_or_explain(tidy, mapping, lambda n: f"line {next(islice(file.rows(), n - 1, None))[0]}")
        return report_format

    @contextmanager
    def _naming_months(self, table: str, mapping: Mapping) -> Iterator[None]:
        """Finds the months that a faulty file has lines of, so that only those wait for it."""
        period = next(field for field in mapping.fields(self.preferences) if field.name == "period_start")
        try:
            yield
        except PricingError as error:
            months = set()
            with suppress(duckdb.Error):
                found = self.connection.execute(f"SELECT DISTINCT ({period.typed})::DATE FROM {table}").fetchall()
                months = {day for (day,) in found}
            is_told = all(day and day.day == 1 for day in months)
            raise BadLinesError(str(error), frozenset(months if is_told else ())) from error

    def _write(self, table: str, mapping: Mapping) -> None:
        fields = mapping.fields(self.preferences)
        ((lines, _),) = for_duckdb(SQL("line_cost", charges=SQL("focus" if mapping.is_focus else "cur")))
        columns = [column.name for column in tables.line_items(self.preferences).columns if column != tables.KIND_ID]
        statement = SQL(
            "convert",
            typed=_typed(table, mapping, fields),
            is_bad=" OR ".join(field.is_bad for field in fields if field.is_bad),
            lines=lines,
            columns=", ".join(f'"{name}"' for name in columns),
            kind=", ".join(column.name for column in tables.KIND),
            target=literal(str(self.target)),
        )
        try:
            self.connection.execute(statement)
        except duckdb.OutOfMemoryException as error:
            raise PricingError(f"reading {self.shown_as} needs more memory; raise DUCKDB_MEMORY_MB") from error

    def _write_or_explain(self, table: str, mapping: Mapping, place: Callable[[int], str]) -> None:
        try:
            self._write(table, mapping)
        except duckdb.Error as error:
            fields = mapping.fields(self.preferences)
            if "unreadable value" in str(error):
                self._refuse_first(f"({_typed(table, mapping, fields)})", fields, place, error)
            if "JSON" in str(error):
                self._refuse_first(table, mapping.json_fields(), place, error)
            self._refuse(error)

    def _refuse_first(
        self, rows: str, fields: Sequence[Mapped], place: Callable[[int], str], error: duckdb.Error
    ) -> NoReturn:
        faults = [f"WHEN {f.is_bad} THEN ({at}, {f.raw}::VARCHAR)" for at, f in enumerate(fields) if f.is_bad]
        self.connection.execute("SET preserve_insertion_order = true")
        first = faults and self.connection.execute(SQL("first_fault", rows=rows, faults=" ".join(faults))).fetchone()
        if not first:
            self._refuse(error)
        number, (at, value) = first
        found = f"is {value[:60]!r}" if value else "is empty"
        fault = f"{fields[at].shown_as} {found}; expected {fields[at].expected}"
        raise PricingError(f"{self.shown_as}, {place(number)}: {fault}") from error

    def _refuse(self, error: duckdb.Error) -> NoReturn:
        raise PricingError(f"{self.shown_as} cannot be read: {_reason(error)}") from error


def open_report(path: Path, shown_as: str) -> CsvFile:
    if not (file := open_csv(path, shown_as, is_report)):
        raise NoReportError(f"{shown_as}, line 1: {_NO_REPORT}")
    return file


def _csv_table(file: CsvFile, *, ignores_errors: bool = False) -> str:
    columns = str({f"c{at}": "VARCHAR" for at in range(len(file.names))})
    separator, skip = literal(file.separator), str(file.header_line)
    return SQL(
        "csv",
        file=escaped_path_literal(file.path),
        separator=separator,
        skip=skip,
        columns=columns,
        ignores_errors=str(ignores_errors),
    )


def _typed(table: str, mapping: Mapping, fields: Sequence[Mapped]) -> str:
    return SQL(
        "typed",
        table=table,
        maps="".join(f", {each}" for each in mapping.parsed_maps()),
        fields=",\n".join(f'{field.typed} AS "{field.name}"' for field in fields),
        is_filled=" OR ".join(f"{field.raw} IS NOT NULL" for field in fields if field.is_bad),
    )


def _reason(error: duckdb.Error) -> str:
    return str(error).partition("\n")[0]
