"""The pure difference between what AWS lists and what the warehouse holds."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from aws_pricing_to_bq.dataset.scope import Scope
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.loader.staging.messages import StagedFile
from aws_pricing_to_bq.loader.state import FilePeriod, State
from aws_pricing_to_bq.pricelist.discovery import Listing
from aws_pricing_to_bq.pricelist.files import FileKey, Offer, OfferFile
from aws_pricing_to_bq.pricelist.flatten import REVISION

ALLOW_SHRINK = "if that is right, run again with --allow-shrink"


@dataclass(frozen=True)
class Plan:
    scope: Scope
    downloads: dict[OfferFile, str] = field(default_factory=dict)  # each with its reason
    unchanged: list[FileKey] = field(default_factory=list)
    removals: dict[FileKey, str] = field(default_factory=dict)  # `retired` or `options`
    failures: dict[Offer, str] = field(default_factory=dict)
    held_back: dict[FileKey, str] = field(default_factory=dict)  # left as they are, since the list is an older one


def make_plan(state: State, listing: Listing, scope: Scope, *, force: bool, allow_shrink: bool) -> Plan:
    plan = Plan(scope, failures=dict(listing.failures))
    listed = {file.key: file for files in listing.files.values() for file in files if scope.has(file.key)}
    if not force:
        plan.held_back.update(_held_back(state, listed, scope))
    for key, file in listed.items():
        if key in plan.held_back:
            continue
        if reason := _reason_to_download(file, state.current.get(key), scope) or (force and "forced"):
            plan.downloads[file] = reason
        else:
            plan.unchanged.append(key)
    for key in state.current:
        if key in listed or not scope.has(key) or key.offer in plan.failures or key in plan.held_back:
            continue
        if listing.files.get(key.offer) == [] and not allow_shrink:
            plan.failures[key.offer] = f"its region index is empty; {ALLOW_SHRINK}"
        else:
            plan.removals[key] = "retired" if scope.wants(key.offer) else "options"
    return plan


def _held_back(state: State, listed: Mapping[FileKey, OfferFile], scope: Scope) -> Iterator[tuple[FileKey, str]]:
    """A version that goes back shows an old mirror or cache. What such a list lacks, or still has, is no news."""
    advice = "if the older list is right, run again with --force"
    known = state.before_today | state.current
    older = {key for key, file in listed.items() if key in known and file.version < known[key].version}
    for key in older:
        yield key, f"version {listed[key].version} is older than the {known[key].version} that was loaded; {advice}"
    if not older:
        return
    for key in state.current.keys() - listed.keys():
        if scope.has(key) and scope.wants(key.offer):
            yield key, f"the list lacks it, but is older than what is loaded; {advice}"
    offers, newest = {key.offer for key in older}, max(known[key].version for key in older)
    for key in listed.keys() - state.current.keys() - older:
        if (
            key.offer in offers
            or listed[key].version < newest
            or (key in known and listed[key].version == known[key].version)
        ):
            yield key, f"the list has it, but is older than what is loaded; {advice}"


def _reason_to_download(file: OfferFile, stored: FilePeriod | None, scope: Scope) -> str | None:
    if not stored:
        return "new"
    if stored.version != file.version:
        return f"was {stored.version}"
    if stored.reader_revision != REVISION:
        return "loaded by another release"
    if stored.reserved_count and stored.includes_reserved != scope.include_reserved:
        return "AWS_INCLUDE_RESERVED changed"
    return None if stored.has_version_row else "missing from aws_pricing_versions"


def opened_because(file: OfferFile, state: State, day: date) -> str:
    """Why a period begins today, judged against yesterday. Only `added` and `republished` are AWS's doing."""
    earlier = state.before_today.get(file.key)
    if earlier and earlier.valid_to >= day:
        return "republished" if earlier.version != file.version else "options"
    if earlier:
        return "added" if earlier.closed_because == "retired" else "first_load"
    scopes = (each.scope for each in reversed(state.publications) if each.snapshot_date < day)
    return "added" if any(scope and scope.would_have_loaded(file.key) for scope in scopes) else "first_load"


def refuse_shrinking(state: State, plan: Plan, staged: Collection[StagedFile]) -> None:
    """Losing over half of the rows in scope is far more likely a fault at AWS than the truth."""
    scope = plan.scope

    def comparable(file: FilePeriod | StagedFile) -> int:
        """Its rows as they would be with today's options."""
        others = file.row_count - file.reserved_count * file.includes_reserved
        return others + file.reserved_count * scope.include_reserved

    before = {key: comparable(p) for key, p in state.current.items() if scope.has(key) and scope.wants(key.offer)}
    after = before | dict.fromkeys(plan.removals, 0) | {each.file.key: comparable(each) for each in staged}
    rows_before, rows_after = sum(before.values()), sum(after.values())
    if rows_after * 2 < rows_before:
        raise PricingError(
            f"the prices in scope would fall from {rows_before:,} to {rows_after:,}, so nothing was published; "
            f"{ALLOW_SHRINK}"
        )
