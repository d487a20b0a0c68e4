"""One item of an estimate, as typed: a quantity, a name and options."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from aws_pricing_to_bq.errors import PricingError, UsageError
from aws_pricing_to_bq.names import folded
from aws_pricing_to_bq.typed_input.numbers import MAX_QUANTITY, read_quantity

MONTH_HOURS = Decimal(730)
MAX_ITEMS = 500
_MAX_HOURS = 744
_MAX_CHARACTERS = 500
_GB = {"mb": Decimal(1) / 1024, "gb": Decimal(1), "tb": Decimal(1024), "pb": Decimal(1024**2)}
_GB |= {f"{name[0]}ib": size for name, size in _GB.items()}
_COUNTS = {"": Decimal(1), "x": Decimal(1), "k": Decimal(10**3), "m": Decimal(10**6), "b": Decimal(10**9)}
_SUFFIXES = "|".join(filter(None, (*_GB, *_COUNTS)))
_QUANTITY = re.compile(rf"([-+]?[\d.,]+(?:e[-+]?\d+)?)\s*({_SUFFIXES})?(?:\s+x)?(?:\s+|$)", re.I)
_PLAIN_QUOTES = str.maketrans("\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}", '""')


class Item(NamedTuple):
    text: str
    label: str
    line: int | None  # in its file
    amount: Decimal
    is_size: bool  # so the amount is in GB
    name: str
    hours: Decimal | None
    is_multi_az: bool
    selectors: tuple[tuple[str, str], ...]

    def quantity_in(self, unit: str, *, needs_size: bool = False) -> Decimal:
        """`needs_size` refuses a bare number of GB: `2 gp3` may mean two volumes."""
        takes_size = bool(re.fullmatch(r"(gi?b|gigabytes?)(mo|months?|hrs?|hours?)?", folded(unit)))
        if self.is_size and not takes_size:
            raise UsageError(f"{self.name} is priced in {unit}, so a size does not fit; give a count, like 2 or 5M")
        if needs_size and takes_size and not self.is_size:
            raise UsageError(f"{self.name} is priced in {unit}; give a size, like 500GB or 2TB")
        if is_hourly(unit):
            return self.amount * self.running_hours
        if self.hours is not None:
            raise UsageError(f"{self.name} is priced in {unit}, so hours= does not fit")
        return self.amount

    @property
    def running_hours(self) -> Decimal:
        return MONTH_HOURS if self.hours is None else self.hours


def is_hourly(unit: str) -> bool:
    return bool(re.search(r"(hrs?|hours?|hourly)$", folded(unit)))


@contextmanager
def naming(text: str, line: int | None) -> Iterator[None]:
    """Makes an error say which item it is about."""
    try:
        yield
    except PricingError as error:
        where = f"line {line}, " if line else ""
        kind = UsageError if isinstance(error, UsageError) and not line else PricingError
        raise kind(f"{where}{text[:80]!r}: {error}") from None


def written_number(text: str) -> str:
    match = _QUANTITY.match(text)
    return match[1] if match else ""


def read_item(
    text: str, label: str = "", line: int | None = None, point: str | None = None, *, trusts_dot: bool = True
) -> Item:
    text = " ".join(text.translate(_PLAIN_QUOTES).split())
    with naming(text, line):
        if len(text) > _MAX_CHARACTERS:
            raise UsageError(f"an item has at most {_MAX_CHARACTERS} characters")
        if not (match := _QUANTITY.match(text)):
            raise UsageError("an item is a quantity and a name, like 12 m7g.large, 500GB gp3 or 200M lambda-requests")
        suffix = (match[2] or "").lower()
        amount = read_quantity(match[1], point, trusts_dot=trusts_dot) * (_GB | _COUNTS)[suffix]
        if amount > MAX_QUANTITY:
            raise UsageError(f"the quantity is over the limit of {MAX_QUANTITY:,}")
        words, options = _words_and_options(text[match.end() :])
        name = " ".join(word for word in words if folded(word) != "multiaz")
        if not name:
            raise UsageError("a name must follow the quantity; `estimate --list` shows the names")
        hours = read_quantity(options.pop("hours")) if "hours" in options else None
        if hours and hours > _MAX_HOURS:
            raise UsageError(f"hours= is for each one in a month, so at most {_MAX_HOURS}")
        label, is_multi_az = options.pop("name", label) or name, "multiaz" in map(folded, words)
        return Item(text, label, line, amount, suffix in _GB, name, hours, is_multi_az, tuple(options.items()))


def _words_and_options(text: str) -> tuple[list[str], dict[str, str]]:
    try:
        tokens = shlex.split(text)
    except ValueError:
        raise UsageError("a quote is left open") from None
    options: dict[str, str] = {}
    for key, _, value in (token.partition("=") for token in tokens if "=" in token):
        if not (folded(key) and value) or folded(key) in options:
            raise UsageError(f"give {key}= once, as key=value")
        options[folded(key)] = value
    return [token for token in tokens if "=" not in token], options
