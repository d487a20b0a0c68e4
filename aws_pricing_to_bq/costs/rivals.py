"""Refuses files that would count a month twice or lose part of it. Only the user knows which is right."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, product

from aws_pricing_to_bq.costs.deliveries import chunk_of
from aws_pricing_to_bq.costs.staging import Chunk
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.errors import PricingError


def require_one_delivery(
    parts: Sequence[Part], chunks: Mapping[str, Chunk], are_copies: Callable[[str, str], bool]
) -> None:
    """`parts` are of one billing period."""
    places = {part.stamp: chunk_of(chunks[part.stamp].file.path) for part in parts}
    is_listed = chunks[parts[0].stamp].delivery.identity is not None  # a manifest vouches for its own chunks
    for first, second in product(parts[:1], parts[1:]) if is_listed else combinations(parts, 2):
        one, other = chunks[first.stamp], chunks[second.stamp]
        names, place, other_place = f"{first.file} and {second.file}", places[first.stamp], places[second.stamp]
        if first.layout != second.layout:
            problem = f"{first.file} ({first.layout}) and {second.file} ({second.layout}) are two reports"
        elif one.delivery is not other.delivery:
            problem = f"{one.delivery.name} and {other.delivery.name} are two deliveries"
        elif is_listed:
            continue
        elif place and other_place and place[0] == other_place[0]:
            if place != other_place:
                continue
            problem = f"{names} are both chunk {place[1]}"
        elif all("-00001." in chunk.file.path.name for chunk in (one, other)):
            problem = f"{names} begin two reports"
        elif _totals(first) == _totals(second) and are_copies(first.stamp, second.stamp):
            problem = f"{names} hold the same lines"
        else:
            continue
        raise PricingError(
            f"{problem} of {first.date_month:%Y-%m}, and nothing says which is current; load one of them"
        )


def require_payers(parts: Iterable[Part]) -> None:
    """A report without a payer may be that of any payer."""
    by_period = {part.period: part for part in parts}
    for (payer, month), part in by_period.items():
        if payer and (unnamed := by_period.get(("", month))):
            raise PricingError(
                f"{unnamed.file} names no payer account, so it may repeat {part.file} for {month:%Y-%m}; "
                "export the column bill_payer_account_id, and keep reports without it in a warehouse of their own"
            )


def require_same_accounts(new: Sequence[Part], stored: Sequence[Part]) -> None:
    """Of one billing period. A member account's own report has its payer, and is no restatement of the others'."""
    offered, held = ({account for part in parts for account in part.account_ids.split()} for parts in (new, stored))
    if (lost := held - offered) and (len(offered) == 1 or not held & offered):
        raise PricingError(
            f"{new[0].file} would replace {new[0].date_month:%Y-%m} and lacks account {min(lost)}, which is loaded; "
            "load the management account's report, or add --force to replace the month all the same"
        )


def _totals(part: Part) -> tuple[object, ...]:
    return part.record_cnt, part.unblended_cost, part.last_date
