"""Refuses a run that would spoil the warehouse for all later ones: a wrong clock, or AWS's other price list."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.loader.state import State
from aws_pricing_to_bq.pricelist.source import Source

_DAY = timedelta(days=1)
_UNCONFIRMED_LEAP = timedelta(days=30)
_LIST_NAMES = {"aws": "AWS's global price list", "cn": "the price list of AWS China"}


def require_right_clock(source: Source, now: datetime, advice: str) -> None:
    """Once an index has been read. A caller may date a run in the past, but not in the future."""
    if source.clock_lead is None:
        return
    server = datetime.now(UTC) - source.clock_lead
    if abs(source.clock_lead) > _DAY or now - server > _DAY:
        ours = now if now - server > _DAY else datetime.now(UTC)
        raise PricingError(
            f"this machine's clock says {ours:%Y-%m-%d %H:%M} UTC and the price server's {server:%Y-%m-%d %H:%M}, "
            f"so nothing was published; {advice}"
        )


def holds_future_days(state: State, source: Source, now: datetime, *, force: bool) -> bool:
    """Whether the days after this run's are to be taken back. Raises if there are any, and they must stay."""
    day = now.astimezone(UTC).date()
    if not state.latest or (latest := state.latest.snapshot_date) <= day:
        return False
    problem = f"this run is for {day}, and {latest} is published already"
    if not _is_in_the_future(latest, state, source, now):
        if source.clock_lead is None and latest > max(day, datetime.now(UTC).date()) + _DAY:
            problem += (
                "; a folder cannot tell which clock is wrong. If this machine's is behind, correct it. If that load's "
                "was ahead, run `load --force` once with AWS_PRICING_BASE_URL at an HTTP server, whose clock settles "
                f"it, or wait until {latest}"
            )
        raise PricingError(problem)
    if not force:
        raise PricingError(f"{problem}; if a wrong clock did that, `load --force` moves those days to today")
    return True


def _is_in_the_future(latest: date, state: State, source: Source, now: datetime) -> bool:
    """It may as well be this run's clock that is behind, and then real history would be merged into one day."""
    day = now.astimezone(UTC).date()
    if source.clock_lead is not None:
        return abs(now - datetime.now(UTC) + source.clock_lead) <= _DAY and latest > day + _DAY
    has_later_prices = any(each.version > f"{day + _DAY:%Y%m%d}999999" for each in state.current.values())
    return latest > max(day, datetime.now(UTC).date()) + _UNCONFIRMED_LEAP and not has_later_prices


def require_same_list(offered_urls: Iterable[str | None], stored_urls: Iterable[str | None]) -> None:
    """The two lists share no file, so a run against the other would retire every price."""
    offered, held = _lists(offered_urls), _lists(stored_urls)
    if offered and held and offered.isdisjoint(held):
        raise PricingError(
            f"the warehouse holds {_LIST_NAMES[min(held)]}, and AWS_PRICING_BASE_URL has {_LIST_NAMES[min(offered)]}; "
            "correct it, or load that list into another dataset or file"
        )


def _lists(urls: Iterable[str | None]) -> set[str]:
    return {match[1] for url in urls if (match := re.search(r"/v1\.0/(aws|cn)/", url or ""))}
