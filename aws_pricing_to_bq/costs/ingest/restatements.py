"""Refuses files that would replace a month with an earlier state of it, or with a part of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta

from aws_pricing_to_bq.costs.ingest.deliveries import Delivery, month_in
from aws_pricing_to_bq.costs.store import UNINVOICED, Part, last_day_of
from aws_pricing_to_bq.errors import PricingError

_DELIVERED_AT = re.compile(r"/(\d{4})-?(\d\d)-?(\d\d)T(\d\d)[:_]?(\d\d)[:_]?(\d\d)[^/]*/[^/]+$")  # in AWS's folder name
_LEAST_SHARE = 0.75  # of the lines. A restatement drops few, and a lost chunk or a cut file many


def require_no_loss(
    delivery: Delivery, new: Sequence[Part], stored: Sequence[Part], stored_invoices: Collection[str]
) -> None:
    """Both are of one billing period."""
    for loss in _losses(delivery, new, stored, stored_invoices):
        raise PricingError(
            f"{new[0].delivery} would replace {new[0].date_month:%Y-%m}, but {loss}; "
            "load the whole of the latest delivery, or add --force to replace the month all the same"
        )


def require_no_future(parts: Sequence[Part]) -> None:
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    for part in parts:
        if part.date_month > tomorrow:
            raise PricingError(f"{part.file} has lines of the billing period {part.date_month:%Y-%m}, in the future")
        if part.last_date and part.last_date > tomorrow + timedelta(days=31):  # AWS dates some lines to the month's end
            raise PricingError(f"{part.file} has usage on {part.last_date}, in the future, in {part.date_month:%Y-%m}")


def _losses(
    delivery: Delivery, new: Sequence[Part], stored: Sequence[Part], stored_invoices: Collection[str]
) -> Iterator[str]:
    # A member account's own report has its payer, and is no restatement of the others'.
    offered, held = ({account for part in parts for account in part.account_ids.split()} for parts in (new, stored))
    if (lost := held - offered) and (len(offered) == 1 or not held & offered):
        yield f"it lacks account {min(lost)}, which is loaded from the management account's report"
    ends, ended = last_day_of(new), last_day_of(stored)
    if ended and (not ends or ends < ended):
        yield f"its usage ends on {ends or 'no day'}, and that which is loaded on {ended}"
    invoices = {each.removesuffix(".0") for part in new for each in part.invoice_ids.split()}
    loaded = {each.removesuffix(".0") for text in stored_invoices for each in text.split()}
    if invoices - {UNINVOICED} < loaded - {UNINVOICED}:
        yield f"it lacks invoice {min(loaded - invoices - {UNINVOICED})}, so it is from before the month was invoiced"
    if loaded and UNINVOICED in invoices - loaded:
        yield "it has usage without an invoice, so it is from before the month was invoiced"
    times = [_DELIVERED_AT.search(parts[0].file) for parts in (new, stored)]
    if times[0] and times[1] and times[0].groups() < times[1].groups():
        yield f"it was delivered before {stored[0].file}, which is loaded"
    if delivery.superseded_by:
        yield f"{delivery.superseded_by} names a later delivery"
    yield from _missing_parts(delivery, new, stored)


def _missing_parts(delivery: Delivery, new: Sequence[Part], stored: Sequence[Part]) -> Iterator[str]:
    # A manifest speaks for its own month, not for another one that a stray line is of.
    has_manifest = delivery.identity is not None and month_in(delivery.name) in (None, new[0].date_month)
    is_same_delivery = {part.fingerprint for part in new} < {part.fingerprint for part in stored}
    lines, held = (sum(part.record_cnt for part in parts) for parts in (new, stored))
    if is_same_delivery or (len(new) < len(stored) and lines < held and not has_manifest):
        yield f"it has {len(new)} of the month's files where {len(stored)} are loaded, and no newer manifest says so"
    if lines < held * _LEAST_SHARE and not has_manifest:
        yield f"it has {lines:,} lines where {held:,} are loaded, and no newer manifest says so"
