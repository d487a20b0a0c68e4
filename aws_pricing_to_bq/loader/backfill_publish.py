"""One transaction adds archived days to the periods. It writes no snapshot, history or live row."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from aws_pricing_to_bq.loader.backfill_plan import Held, Holdings, Span
from aws_pricing_to_bq.loader.stage import Stager
from aws_pricing_to_bq.loader.staging_tables import FileRow, Staged, file_rows, insert_periods, staging_tables
from aws_pricing_to_bq.loader.state import SQL
from aws_pricing_to_bq.warehouse import Warehouse, tables
from aws_pricing_to_bq.warehouse.changes import replace_changes


def publish_spans(
    warehouse: Warehouse, stager: Stager, spans: Sequence[Span], holdings: Holdings, started_at: datetime
) -> None:
    """At most one span of each file, and either all or none that only prolong.

    Raises ConflictError if another run has written since `holdings` were read.
    """
    prolongs = spans[0].only_prolongs
    if prolongs:
        rows = [FileRow(*span.file.key) for span in spans]
    else:
        rows = list(file_rows(stager, [stager.staged[span.file] for span in spans]))
    for row, span in zip(rows, spans, strict=True):
        row.valid_from, row.valid_to = span.valid_from, span.valid_to
        row.opened_because, row.closed_because = span.opened_because, span.closed_because
    with staging_tables(warehouse, stager, rows) as staged:
        writes = _prolong(staged) if prolongs else _add(staged, max(_neighbours(span, holdings) for span in spans))
        parameters = staged.parameters | {
            "generation": holdings.state.generation,
            "first_day": min(span.valid_from for span in spans),
            "last_day": max(span.valid_to for span in spans),
            "started_at": started_at,
            "is_archived": True,
        }
        checks = (tables.SQL("lock"), SQL("backfill_vacant", files=staged.files))
        changes = replace_changes(SQL("backfill_edges", files=staged.files), staged.where)
        warehouse.execute([*checks, *writes, changes], parameters)
    for span in spans:
        holdings.archived[span.file.key].append(Held(span.valid_from, span.valid_to, span.file.version))


def _neighbours(span: Span, holdings: Holdings) -> int:
    held = holdings.archived[span.file.key]
    return sum(each.valid_to == span.valid_from or each.valid_from == span.valid_to for each in held)


def _add(staged: Staged, neighbours: int) -> Iterator[str]:
    for table, fresh in staged.periods.items():
        if table is tables.FILE_PERIODS or not neighbours:
            yield insert_periods(table, fresh)
            continue
        names = staged.fragments(table)
        stretched = SQL("backfill_stretched", **names)
        yield SQL("backfill_stretch", **names)
        if neighbours > 1:
            yield SQL("backfill_absorb", stretched=stretched, **names)
        yield insert_periods(table, fresh, only=SQL("backfill_is_new", stretched=stretched))


def _prolong(staged: Staged) -> Iterator[str]:
    for table in staged.periods:
        more = ", closed_because = files.closed_because" if table is tables.FILE_PERIODS else ""
        yield SQL("backfill_prolong", more=more, **staged.fragments(table))
