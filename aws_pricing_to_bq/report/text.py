"""Numbers and names as a page shows them."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from aws_pricing_to_bq.logs import printable

NO_VALUE = "\N{EN DASH}"
_MOST_CHARACTERS = 240
_WIDE = Context(prec=100, rounding=ROUND_HALF_UP)


def clipped(value: str | None, most: int = _MOST_CHARACTERS) -> str:
    """No text from outside may make a page long."""
    value = value or ""
    return printable(value if len(value) <= most else f"{value[: most - 1]}…")


def number(value: int | None) -> str:
    return NO_VALUE if value is None else f"{value:,}"


def price(value: Decimal | None) -> str:
    """With every digit that it has."""
    return NO_VALUE if value is None else _signed(value.normalize(_WIDE))


def money(value: Decimal | None, plus: str = "") -> str:
    return NO_VALUE if value is None else _signed(value.quantize(Decimal("0.01"), context=_WIDE), plus)


def percent(value: Decimal | None, plus: str = "") -> str:
    """To one decimal, or two where one would read as nothing."""
    if value is None:
        return NO_VALUE
    step = Decimal("0.01" if 0 < abs(value) < Decimal("0.05") else "0.1")
    return f"{_signed(value.quantize(step, context=_WIDE), plus)}%"


def share(fraction: Decimal | None, plus: str = "") -> str:
    return percent(None if fraction is None else fraction * 100, plus)


def _signed(value: Decimal, plus: str = "") -> str:
    sign = "\N{MINUS SIGN}" if value < 0 else plus if value else ""
    return f"{sign}{value.copy_abs():,f}"


FILTERS: dict[str, Callable[..., Any]] = {
    "clipped": clipped,
    "number": number,
    "price": price,
    "money": money,
    "percent": percent,
    "share": share,
}
