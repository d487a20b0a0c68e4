"""Counts the bytes that BigQuery bills: for the note at a command's end, and against BQ_MAX_GIB_BILLED."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

GIB = 2**30


@dataclass
class Meter:
    billed: int = 0


_meters: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())


@contextmanager
def metered() -> Iterator[Meter]:
    """The statements inside share one limit, as those of one question do. Also a decorator."""
    meter = Meter()
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


def record(billed: int) -> None:
    for meter in _meters.get():
        meter.billed += billed


def allowance(limit_gib: float | None) -> int | None:
    """The bytes that the next read may bill. Never 0, which BigQuery takes for no limit."""
    meter = (_meters.get() or (Meter(),))[-1]
    return max(1, int(limit_gib * GIB) - meter.billed) if limit_gib else None


def as_text(billed: int) -> str:
    return f"{billed / GIB:,.2f} GiB" if billed >= GIB else f"{billed / 2**20:,.0f} MiB"
