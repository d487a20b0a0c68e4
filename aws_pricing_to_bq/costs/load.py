"""Loads reports: find the deliveries, read the new ones, and replace their billing periods."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import tenacity
from msgspec.structs import replace

from aws_pricing_to_bq.costs import rivals, store
from aws_pricing_to_bq.costs.deliveries import Delivery, find_deliveries
from aws_pricing_to_bq.costs.preferences import Preferences, read_accounts
from aws_pricing_to_bq.costs.staging import Chunk, Staging, chunks_of, staging
from aws_pricing_to_bq.costs.store import Part, Period
from aws_pricing_to_bq.errors import ConflictError, NotLoadedError
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.bytes_billed import metered

_ATTEMPTS = 5


class PeriodLoad(NamedTuple):
    date_month: date
    payer_account_id: str | None
    action: str  # loaded, replaced or unchanged
    files: int
    record_cnt: int
    replaced_record_cnt: int | None
    replaced_delivery: str | None


@dataclass(frozen=True)
class BillLoad:
    periods: list[PeriodLoad]
    has_rebuilt_models: bool
    months_with_old_tags: list[date]  # they were not among the sources when the tags changed

    @property
    def rows(self) -> int:
        return sum(period.record_cnt for period in self.periods if period.action != "unchanged")


@metered(is_limited=False)
def load_bill(
    warehouse: Warehouse,
    sources: str | Path | Sequence[str | Path] = (),
    *,
    accounts: str | Path | None = None,
    tags: Sequence[str] | None = None,
    name_tag: str | None = None,
    movers_by: Sequence[str] | None = None,
    force: bool = False,
    settings: Settings | None = None,
) -> BillLoad:
    """Load files, folders or manifests, all or nothing. Without sources, only bring the models up to date.

    An option left at None stays as the last load had it.
    """
    settings = settings or Settings()
    given: dict[str, Any] = {
        "accounts": None if accounts is None else read_accounts(Path(accounts).expanduser()),
        "tags": _names(tags),
        "name_tag": name_tag,
        "movers_by": _names(movers_by),
    }
    changes = {name: value for name, value in given.items() if value is not None}
    places = [str(source) for source in ([sources] if isinstance(sources, str | Path) else sources)]
    deliveries, run_id = find_deliveries(places, settings.storage_emulator_host), uuid4().hex
    with staging(warehouse.bucket, run_id, settings.duckdb_memory_mb) as staged:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(ConflictError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            reraise=True,
        )(_load, warehouse, deliveries, changes, staged, run_id, force)


def _names(names: Sequence[str] | None) -> tuple[str, ...] | None:
    listed = [names] if isinstance(names, str) else names
    return None if listed is None else tuple(dict.fromkeys(name.strip() for name in listed if name.strip()))


def _load(
    warehouse: Warehouse,
    deliveries: Sequence[Delivery],
    changes: Mapping[str, Any],
    staged: Staging,
    run_id: str,
    force: bool,
) -> BillLoad:
    stored = store.read(warehouse)
    if not (deliveries or stored.generation):
        raise NotLoadedError(store.NO_BILL)
    preferences = stored.preferences.updated(changes)
    chunks, before = chunks_of(deliveries, preferences), _by_period(stored.parts)
    offered, changed = _read_changes(chunks, [] if force else stored.parts, staged, preferences)
    for period in changed:
        rivals.require_one_delivery(offered[period], chunks, staged.are_copies)
        if not force:
            rivals.require_same_accounts(offered[period], before.get(period, ()))
    new = [replace(part, delivery=chunks[part.stamp].delivery.name) for period in changed for part in offered[period]]
    rivals.require_payers([*stored.parts, *new])
    uris = [staged.upload(stamp) for stamp in dict.fromkeys(part.stamp for part in new)]
    has_changed = store.publish(warehouse, stored, preferences, new, uris, run_id)
    has_new_tags = (preferences.tags, preferences.name_tag) != (stored.preferences.tags, stored.preferences.name_tag)
    return BillLoad(
        [_outcome(offered[period], before.get(period), period in changed) for period in _in_order(offered)],
        has_changed,
        sorted({month for payer, month in before if has_new_tags and (payer, month) not in offered}),
    )


def _read_changes(
    chunks: Mapping[str, Chunk], stored: Sequence[Part], staged: Staging, preferences: Preferences
) -> tuple[dict[Period, list[Part]], list[Period]]:
    """What the chunks hold of each period, and the periods to replace. All chunks of those are converted."""
    counts = Counter(part.stamp for part in stored)
    known = [part for part in stored if part.stamp in chunks and counts[part.stamp] == part.file_periods]
    before, wanted = _by_period(stored), set(chunks) - {part.stamp for part in known}
    while True:
        staged.convert((chunk for stamp, chunk in chunks.items() if stamp in wanted), preferences)
        read = [part for stamp in chunks if stamp in wanted for part in staged.parts[stamp]]
        offered = _by_period([*read, *(part for part in known if part.stamp not in wanted)])
        changed = [
            period
            for period in _in_order(offered)
            if _stamps(offered[period]) & wanted or _stamps(offered[period]) != _stamps(before[period])
        ]
        needed = {part.stamp for period in changed for part in offered[period]}
        if needed <= wanted:
            return offered, changed
        wanted |= needed


def _by_period(parts: Iterable[Part]) -> dict[Period, list[Part]]:
    periods = defaultdict(list)
    for part in parts:
        periods[part.period].append(part)
    return dict(periods)


def _in_order(periods: Iterable[Period]) -> list[Period]:
    return sorted(periods, key=lambda period: period[::-1])


def _stamps(parts: Iterable[Part]) -> set[str]:
    return {part.stamp for part in parts}


def _outcome(parts: Sequence[Part], earlier: Sequence[Part] | None, is_changed: bool) -> PeriodLoad:
    replaced = earlier if is_changed else None
    return PeriodLoad(
        parts[0].date_month,
        parts[0].payer_account_id,
        "replaced" if replaced else "loaded" if is_changed else "unchanged",
        len(parts),
        sum(part.record_cnt for part in parts),
        sum(part.record_cnt for part in replaced) if replaced else None,
        replaced[0].delivery if replaced else None,
    )
