"""Splits the change in one thing's cost into its causes. docs/bill.md gives the order in which they are taken."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

CAUSES = ("calendar", "usage", "list_price", "commitments", "spot", "discounts", "other")
ON_DEMAND = "discounts"  # the cause of a way to buy: on demand, only a contract keeps the rate from the list price
PLACES = Decimal("1e-10")
_ZERO, _ONE = Decimal(0), Decimal(1)
_NOISE = Decimal("1e-7")  # of the cost. Each line is rounded, so an unchanged rate seems to move by a little

Split = dict[str, Decimal]


@dataclass(slots=True)
class Amounts:
    usage: Decimal = _ZERO
    gross: Decimal = _ZERO  # amortised, before contract discounts
    net: Decimal = _ZERO
    list_cost: Decimal = _ZERO  # of `listed_usage`
    listed_usage: Decimal = _ZERO
    highest_cost: Decimal = _ZERO  # the same at the dearest tier, where the list price is from the price history

    @property
    def net_share(self) -> Decimal:
        return self.net / self.gross if self.gross else _ONE

    @property
    def has_tiers(self) -> bool:
        return bool(self.highest_cost) and self.highest_cost != self.list_cost


@dataclass(slots=True)
class Way:
    """One way of paying for a thing: a tier on demand, reservations, Savings Plans or Spot."""

    cause: str
    before: Amounts = field(default_factory=Amounts)
    after: Amounts = field(default_factory=Amounts)

    @property
    def earlier(self) -> Amounts:
        """What is new has no earlier rates, so its own stand for them."""
        return self.before if self.before.usage else self.after

    @property
    def net_rate(self) -> Decimal:
        return self.earlier.net / self.earlier.usage


def split_usage(ways: Sequence[Way], day_ratio: Decimal) -> Iterator[Split]:
    """For each way of one thing. Each has usage in one month at least."""
    moves = [way.after.usage - way.before.usage * day_ratio for way in ways]
    growth = sum(moves, _ZERO)
    # The ways that moved as the whole did share its growth. The rest of each move went from one way to another.
    along = sum((move for move in moves if move * growth > 0), _ZERO)
    for way, move in zip(ways, moves, strict=True):
        split = {"calendar": way.before.net * (day_ratio - 1), "usage": move * way.net_rate, way.cause: _ZERO}
        shifted = move - (move * growth / along if move * growth > 0 else _ZERO)
        if shifted and way.cause != ON_DEMAND:
            saving = shifted * (way.net_rate - _on_demand_rate(ways))
            split["usage"] -= saving
            split[way.cause] += saving
        if way.before.usage and way.after.usage:
            _add_rate_changes(split, way)
        yield _exact(split, way)


def split_unused(way: Way, day_ratio: Decimal) -> Split:
    share = (way.before if way.before.gross else way.after).net_share
    calendar = way.before.net * (day_ratio - 1)
    waste = way.after.gross * share - way.before.net - calendar
    return _exact(
        {"calendar": calendar, "commitments": waste, "discounts": way.after.net - way.after.gross * share}, way
    )


def _on_demand_rate(ways: Sequence[Way]) -> Decimal:
    """Net, in the earlier month: as paid, or else as listed."""
    if paid := [way for way in ways if way.cause == ON_DEMAND]:
        return max(paid, key=lambda way: (way.before.net, way.after.net)).net_rate
    if listed := [way.earlier for way in ways if way.earlier.listed_usage > 0]:
        return listed[0].list_cost / listed[0].listed_usage * listed[0].net_share
    return max(way.net_rate for way in ways)


def _add_rate_changes(split: Split, way: Way) -> None:
    before, after = way.before, way.after
    at_old_rate, at_old_discount = after.usage * way.net_rate, after.gross * before.net_share
    change = at_old_discount - at_old_rate
    has_unnamed_tiers = bool(before.highest_cost and after.highest_cost) and (before.has_tiers or after.has_tiers)
    old, new = (each.highest_cost if has_unnamed_tiers else each.list_cost for each in (before, after))
    if old > 0 and min(before.listed_usage, after.listed_usage) > 0:
        listed = at_old_rate * (new * before.listed_usage / (old * after.listed_usage) - 1)
        if way.cause != ON_DEMAND:  # a commitment's rate and Spot's need not follow the list
            listed = sorted([_ZERO, listed, change])[1]
    else:
        listed = change if way.cause == ON_DEMAND else _ZERO
    split["list_price"] = listed
    split["usage" if has_unnamed_tiers and way.cause == ON_DEMAND else way.cause] += change - listed
    split["discounts"] = split.get("discounts", _ZERO) + after.net - at_old_discount


def _exact(split: Split, way: Way) -> Split:
    """Rounded, with the largest cause taking what rounding leaves."""
    noise = (abs(way.before.net) + abs(way.after.net)) * _NOISE + 100 * PLACES
    largest = max(split, key=lambda cause: abs(split[cause]))
    rest = {cause: each.quantize(PLACES) for cause, each in split.items() if cause != largest and abs(each) > noise}
    return rest | {largest: way.after.net - way.before.net - sum(rest.values())}
