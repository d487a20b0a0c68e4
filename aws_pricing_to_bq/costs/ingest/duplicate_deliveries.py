"""Refuses files that would count a month twice. Only the user knows which is right."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from aws_pricing_to_bq.costs.ingest.deliveries import chunk_of
from aws_pricing_to_bq.costs.ingest.staging import Chunk
from aws_pricing_to_bq.costs.store import Part
from aws_pricing_to_bq.errors import PricingError

Digests = Callable[[Collection[str]], Mapping[str, int]]


def require_one_delivery(parts: Sequence[Part], chunks: Mapping[str, Chunk], digests: Digests) -> None:
    """`parts` are of one billing period."""
    for problem in _duplicates(parts, chunks, digests):
        month = parts[0].date_month
        raise PricingError(f"{problem} of {month:%Y-%m}, and nothing says which is current; load one of them")


def require_payer(new: Part, others: Iterable[Part]) -> None:
    """A report without a payer may be that of any payer."""
    for other in others:
        if other.date_month == new.date_month and bool(other.payer_account_id) != bool(new.payer_account_id):
            unnamed, named = (other, new) if new.payer_account_id else (new, other)
            month = f"{new.date_month:%Y-%m}"
            raise PricingError(
                f"{unnamed.file} names no payer account, so it may repeat {named.file} for {month}; export the column "
                f"bill_payer_account_id, or remove what is loaded with `cur unload {month} --payer "
                f"{other.payer_account_id or 'none'}`"
            )


def _duplicates(parts: Sequence[Part], chunks: Mapping[str, Chunk], digests: Digests) -> Iterator[str]:
    first, delivery = parts[0], chunks[parts[0].fingerprint].delivery
    for part in parts:
        if part.report_format != first.report_format:
            yield f"{first.file} ({first.report_format}) and {part.file} ({part.report_format}) are two reports"
        if (other := chunks[part.fingerprint].delivery) is not delivery:
            yield f"{delivery.name} and {other.name} are two deliveries"
    if delivery.identity is not None:
        return  # a manifest vouches for its own chunks
    totals = Counter(map(_totals, parts))
    lines = digests([part.fingerprint for part in parts if totals[_totals(part)] > 1])
    seen: dict[object, Part] = {}
    for part in parts:
        path = chunks[part.fingerprint].file.path
        place = chunk_of(path)
        if place and (earlier := seen.setdefault(place, part)) is not part:
            yield f"{earlier.file} and {part.file} are both chunk {place[1]}"
        if "-00001." in path.name and (earlier := seen.setdefault("start", part)) is not part:
            yield f"{earlier.file} and {part.file} begin two reports"
        if part.fingerprint in lines and (earlier := seen.setdefault(lines[part.fingerprint], part)) is not part:
            other_place = chunk_of(chunks[earlier.fingerprint].file.path)
            if not (place and other_place and place[0] == other_place[0]):
                yield f"{earlier.file} and {part.file} hold the same lines"


def _totals(part: Part) -> tuple[object, ...]:
    return part.record_cnt, part.unblended_cost, part.last_date
