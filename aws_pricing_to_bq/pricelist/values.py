"""Checks AWS's numbers and dates here, per file, so that no value can fail the load that all files share."""

import re
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from aws_pricing_to_bq.pricelist.problems import BadFileError

# What DECIMAL(38, 18) holds as it is written.
_match_plain_numbers = re.compile(r"(?:[0-9]{1,20}+(?:\.[0-9]{1,18}+)?+,)*+").fullmatch
_is_number = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?\s*").fullmatch
_STORED = Context(prec=38, rounding=ROUND_HALF_UP)
_SMALLEST = Decimal("1e-18")


def are_plain_numbers(values: list[Any]) -> bool:
    """One match for a whole block costs a quarter of one for each price."""
    try:
        text = ",".join([*values, ""])
    except TypeError:
        return False
    return text.count(",") == len(values) and bool(_match_plain_numbers(text))


def plain_number(value: Any) -> str:
    """The number without an exponent, rounded to 18 decimals."""
    text = str(value)
    if len(text) > 1000 or not _is_number(text):
        raise BadFileError(f"{text[:40]!r} is not a number")
    try:
        return f"{Decimal(text).quantize(_SMALLEST, context=_STORED).normalize(_STORED):f}"
    except InvalidOperation:
        raise BadFileError(f"{text[:40]} has more than 20 digits before the point") from None


def range_bound(value: Any) -> str | None:
    is_unbounded = value is None or str(value).strip().lower() in ("", "inf", "infinity")
    return None if is_unbounded else plain_number(value)


def instant(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise BadFileError(f"{text[:40]!r} is not a date") from None


@lru_cache(maxsize=4096)
def iso_day(text: str | None) -> str | None:
    return instant(text).date().isoformat() if text else None
