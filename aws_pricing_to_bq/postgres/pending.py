"""Decides which exports a table takes next: those of its own query, in order and without a gap."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice, pairwise

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import Integration, Method, TableName
from aws_pricing_to_bq.postgres.exports import Exports, Manifest, time_of
from aws_pricing_to_bq.postgres.ledger import Taken

_CLOCK_TOLERANCE = timedelta(hours=1)


def pending_exports(exports: Exports, integration: Integration, taken: Mapping[str, Taken]) -> Iterator[str]:
    """Oldest first. `replace` has only the newest."""
    ids = exports.ids()
    waiting, is_replace = _waiting(ids, taken, integration.method), integration.method is Method.replace
    if not integration.query:
        _require_same_table(exports, waiting, integration.target_pg_table)
        _require_one_source(exports, [each for each in ids if each in taken and not taken[each].is_skipped], waiting)
    own = (each for each in (reversed(waiting) if is_replace else waiting) if _is_own(exports, integration, each))
    return islice(own, 1 if is_replace else None)


def foreign_exports(exports: Exports, integration: Integration, taken: Mapping[str, Taken]) -> list[str]:
    """Those that the table would take, if they were of its query."""
    waiting = _waiting(exports.ids(), taken, integration.method)
    return [each for each in waiting if not _is_own(exports, integration, each)]


def require_no_gap(manifest: Manifest, ids: Sequence[str], taken: Collection[str]) -> None:
    if manifest.previous in ids and manifest.previous not in taken:
        gap = f"this table never took export {manifest.previous}, which is of the query before it was edited"
    elif manifest.previous and manifest.previous not in taken:
        gap = f"export {manifest.previous} is gone, and this table never took it"
    elif not manifest.previous and taken and set(taken).isdisjoint(ids):
        gap = f"the exports after {max(taken)}, if there were any, are gone"
    else:
        return
    raise PricingError(f"there is a gap before it: {gap}; --allow-gap goes on regardless")


def _waiting(ids: Sequence[str], taken: Mapping[str, Taken], method: Method) -> list[str]:
    """A replacement makes every export before it needless."""
    # An id from a clock in the future would outrank all later ones, once it is no longer there for them to follow.
    ordered = (each for each, how in taken.items() if each in ids or time_of(each) < how.imported_at + _CLOCK_TOLERANCE)
    needless = max((each for each in ordered if Method.replace in (method, taken[each].method)), default="")
    return [each for each in ids if each not in taken and each > needless]


def _is_own(exports: Exports, integration: Integration, export_id: str) -> bool:
    source = exports.source(export_id)
    return not (integration.query and source) or source.has_query(integration.query)


def _require_same_table(exports: Exports, waiting: Sequence[str], table: TableName | None) -> None:
    """For an integration without a query, which has nothing else to know its exports by. Schemas may differ."""
    for export_id in waiting:
        if table and (source := exports.source(export_id)) and source.table not in (None, table.table):
            raise PricingError(
                f"export {export_id} in {exports} was made for a table {source.table}, not {table}; "
                "if it is meant, add its query to this integration, and else give one of the two another name"
            )


def _require_one_source(exports: Exports, imported: Sequence[str], waiting: Sequence[str]) -> None:
    """For an integration without a query, which cannot say which of two is meant."""
    sources = [(each, source) for each in (*imported[-1:], *waiting) if (source := exports.source(each))]
    for (first, earlier), (second, later) in pairwise(sources):
        if not later.follows(earlier):
            raise PricingError(
                f"exports {first} and {second} in {exports} come from two files with different queries; "
                "add the query that is meant to this integration, and give the other another name"
            )
