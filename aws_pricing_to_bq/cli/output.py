"""Prints rows as a table, JSON or CSV."""

import csv
import json
import re
import sys
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import StrEnum
from itertools import chain, islice
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aws_pricing_to_bq.cli.pipes import while_read
from aws_pricing_to_bq.logs import printable

if TYPE_CHECKING:
    from aws_pricing_to_bq.warehouse.rows import Rows

_ROWS_THAT_SET_WIDTHS = 1_000  # later rows are streamed
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tabs and line ends


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]


def print_rows(rows: "Rows", style: Format = Format.table) -> None:
    {Format.table: _print_table, Format.json: _print_json, Format.csv: _print_csv}[style](
        replace(rows, tuples=while_read(rows.tuples))
    )


def _decimal_text(value: Decimal) -> str:
    """Without an exponent, or the zeros that an engine pads it with."""
    text = f"{value:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _scalar_text(value: Any) -> str:
    if isinstance(value, Decimal):
        return _decimal_text(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=_scalar_text).encode


def _to_json(value: Any) -> str:
    text = _encode(value)
    return text if text.isprintable() else _TERMINAL_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _text(value: Any) -> str:
    if value is None:
        return ""
    return _to_json(value) if isinstance(value, dict | list | bool) else _scalar_text(value)


def _print_json(rows: "Rows") -> None:
    names = _distinct(rows.columns)
    separator = "["
    for row in rows.tuples:
        values = (str(value) if type(value) is float and not isfinite(value) else value for value in row)
        sys.stdout.write(f"{separator}\n  {_to_json(dict(zip(names, values, strict=True)))}")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def _distinct(names: Sequence[str]) -> list[str]:
    """An object would keep only the last of two columns with one name."""
    return [f"{name}_{times}" if (times := names[:at].count(name)) else name for at, name in enumerate(names)]


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, and a terminal its escapes."""
    if not text.isprintable():
        text = _TERMINAL_CONTROLS.sub(lambda match: printable(match[0]), text)
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


class _LineFeeds:
    """The writer quotes only the characters of its own line end, so it gets CRLF, and each row is ended here."""

    def write(self, row: str) -> None:
        sys.stdout.write(row[:-2] + "\n")


def _print_csv(rows: "Rows") -> None:
    quick: dict[type, Callable[[Any], str]] = {str: _inert, Decimal: _decimal_text}
    writer = csv.writer(_LineFeeds(), lineterminator="\r\n")
    writer.writerow(map(_inert, rows.columns))
    writer.writerows([v if v is None else quick.get(type(v), _text)(v) for v in row] for row in rows.tuples)


def _print_table(rows: "Rows") -> None:
    from rich.cells import cell_len

    def cells(row: Sequence[Any]) -> list[str]:
        seconds = (value.replace(microsecond=0) if isinstance(value, datetime) else value for value in row)
        return [printable(_text(value)) for value in seconds]

    remaining = iter(rows.tuples)
    first = list(islice(remaining, _ROWS_THAT_SET_WIDTHS))
    header, *body = map(cells, [rows.columns, *first])
    widths = [max(map(cell_len, column)) for column in zip(header, *body, strict=True)]
    is_number = [any(type(row[at]) in (int, float, Decimal) for row in first) for at in range(len(header))]
    for line in chain([header, ["-" * width for width in widths]], body, map(cells, remaining)):
        padded = (
            " " * (width - cell_len(cell)) + cell if to_right else cell + " " * (width - cell_len(cell))
            for cell, width, to_right in zip(line, widths, is_number, strict=True)
        )
        sys.stdout.write("  ".join(padded).rstrip() + "\n")
