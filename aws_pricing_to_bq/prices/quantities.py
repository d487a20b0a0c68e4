"""Quantities as people and spreadsheets write them. Where 1,234 could be two numbers, nothing is guessed."""

import re
from collections.abc import Iterable
from decimal import Decimal, localcontext

from aws_pricing_to_bq.errors import UsageError

MAX_QUANTITY = Decimal(10**14)
_SMALLEST = Decimal("1e-18")  # what the warehouse keeps
_MAX_CHARACTERS = 100


def _pattern(point: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return re.compile(rf"\+?(?=[{point}]?\d)({grouped}|\d*)(?:[{point}](\d*))?(e[+-]?\d{{1,3}})?", re.I | re.ASCII)


_OTHER_THOUSANDS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_BY_POINT = {".": _pattern(".", f",{_OTHER_THOUSANDS}"), ",": _pattern(",", f".{_OTHER_THOUSANDS}")}


def _readings(text: str) -> dict[str, Decimal]:
    """Its value for each decimal mark with which it is a number."""
    matches = {point: pattern.fullmatch(text) for point, pattern in _BY_POINT.items() if len(text) <= _MAX_CHARACTERS}
    return {
        point: Decimal(f"0{re.sub('[^0-9]', '', match[1])}.{match[2] or ''}{match[3] or ''}")
        for point, match in matches.items()
        if match
    }


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that some of these numbers can only be read with."""
    return {point for text in texts if len(readings := _readings(text)) == 1 for point in readings}


def read_quantity(text: str, point: str | None = None, *, trusts_dot: bool = True) -> Decimal:
    """`point` is the decimal mark, if other numbers have shown it. Else 1.234 is read only with `trusts_dot`."""
    text = text.strip()
    readings = _readings(text)
    if not readings:
        raise UsageError(f"the quantity {text[:40]!r} is no number of zero or more; write it like 614400 or 0.5")
    if not point and trusts_dot and "," not in text:
        point = "."
    values = {readings[point]} if point in readings else set(readings.values())
    if len(values) > 1:
        small, large = sorted(values)
        raise UsageError(f"the quantity {text!r} could be {small:f} or {large:f}; write {small:f}0 or {large:f}")
    (value,) = values
    if value > MAX_QUANTITY:
        raise UsageError(f"the quantity {text!r} is over the limit of {MAX_QUANTITY:,}")
    with localcontext(prec=40):
        return value.quantize(_SMALLEST).normalize()
