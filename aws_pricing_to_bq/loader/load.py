"""The daily load, from top to bottom."""

import platform
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from aws_pricing_to_bq import __version__
from aws_pricing_to_bq.errors import ConflictError, PricingError
from aws_pricing_to_bq.loader.audit import Run, noted_if_busy, recorded
from aws_pricing_to_bq.loader.future_days import move_future_days
from aws_pricing_to_bq.loader.guards import holds_future_days, require_right_clock, require_same_list
from aws_pricing_to_bq.loader.memory import Memory
from aws_pricing_to_bq.loader.plan import ALLOW_SHRINK, Plan, make_plan, refuse_shrinking
from aws_pricing_to_bq.loader.pool import Pool
from aws_pricing_to_bq.loader.publish import publish
from aws_pricing_to_bq.loader.stage import Stager, source_options, staging
from aws_pricing_to_bq.loader.state import State, read_state
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.pricelist import discovery
from aws_pricing_to_bq.pricelist.event_reader import BACKEND
from aws_pricing_to_bq.pricelist.scope import Scope
from aws_pricing_to_bq.pricelist.source import Source
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Definition
from aws_pricing_to_bq.warehouse.setup import set_up, stored_format

MAX_CONFLICTS = 10


@dataclass(frozen=True)
class Request:
    """A filter of None takes its setting."""

    services: str | Iterable[str] | None = None
    regions: str | Iterable[str] | None = None
    force: bool = False
    allow_shrink: bool = False

    def __post_init__(self) -> None:
        for name in ("services", "regions"):  # an iterator would be empty at its second reading, which means all
            if (names := getattr(self, name)) is not None:
                object.__setattr__(self, name, discovery.split_names(names))

    def service_names(self, settings: Settings) -> list[str]:
        return discovery.split_names(settings.aws_service_filter if self.services is None else self.services)

    def region_names(self, settings: Settings) -> list[str]:
        return discovery.split_names(settings.aws_region_filter if self.regions is None else self.regions)


def load(
    settings: Settings,
    warehouse: Warehouse,
    definitions: Sequence[Definition],
    request: Request,
    now: datetime,
) -> Run:
    clock = time.monotonic()
    run = Run(now, ",".join(request.service_names(settings)))
    pool = Pool(min(settings.worker_processes, settings.aws_max_workers))
    memory = Memory(pool.pids)
    _log_versions(settings)
    with warehouse.writing(), pool.running(), memory.watching():
        memory.snapshot("start")
        source, bucket = Source(source_options(settings)), warehouse.bucket
        with noted_if_busy(warehouse, run):
            was_set_up = set_up(warehouse, definitions, settings.history_retention_days)
        with recorded(warehouse, run, memory), staging(settings, bucket, run.run_id, pool, memory) as stager:
            for conflicts in count():
                # Read before discovery, so that what this run finds at AWS is no older than what it replaces.
                state = read_state(warehouse, run.day)
                if any(each.run_id == run.run_id for each in state.publications):
                    break  # the transaction went through, and only its reply was lost
                catalog = _read_catalog(source, state, request, now)
                if holds_future_days(state, source, now, force=request.force):
                    move_future_days(warehouse, state, run.day)
                    state = read_state(warehouse, run.day)
                plan = _plan(settings, source, catalog, state, request)
                memory.snapshot("after_discovery")
                stager.stage(list(plan.downloads), {key: each.size_bytes or 0 for key, each in state.current.items()})
                memory.snapshot("after_staging")
                _tally(run, plan, stager)
                if not request.allow_shrink:
                    refuse_shrinking(state, plan, [stager.staged[f] for f in plan.downloads if f in stager.staged])
                try:
                    publish(warehouse, run, state, plan, stager, force=request.force, rebuild_day=was_set_up)
                    break
                except ConflictError:
                    if conflicts == MAX_CONFLICTS:
                        raise
                    log.info("another run published first; planning again")
            memory.snapshot("after_load")
            warehouse.refresh_live(state.generation, state.changed_in)
            memory.snapshot("after_swap")
    run.elapsed_s = time.monotonic() - clock
    return run


def plan_only(settings: Settings, warehouse: Warehouse, request: Request) -> Plan:
    """What `load` would do. Writes nothing."""
    now, source = datetime.now(UTC), Source(source_options(settings))
    state = read_state(warehouse, now.date()) if stored_format(warehouse) else State()
    catalog = _read_catalog(source, state, request, now)
    holds_future_days(state, source, now, force=request.force)
    return _plan(settings, source, catalog, state, request)


def _read_catalog(source: Source, state: State, request: Request, now: datetime) -> discovery.Catalog:
    catalog = discovery.read_catalog(source)
    if not request.force:
        require_right_clock(source, now, "correct the clock or, if the server's is the wrong one, add --force")
    if not catalog and not request.allow_shrink:
        raise PricingError(f"the master index is empty, so nothing was published; {ALLOW_SHRINK}")
    offered = (each.region_index_url for each in catalog.values())
    require_same_list(offered, (each.source_url for each in state.current.values()))
    return catalog


def _plan(settings: Settings, source: Source, catalog: discovery.Catalog, state: State, request: Request) -> Plan:
    stored = {*state.current, *state.before_today}
    services = discovery.resolve_services(request.service_names(settings), catalog, (k.service_code for k in stored))
    scope = Scope(frozenset(services), frozenset(), settings.aws_include_reserved, settings.aws_include_savings_plans)
    offers = [offer for offer in catalog if scope.has_service(offer.service_code) and scope.wants(offer)]
    listing = discovery.list_files(source, catalog, offers, settings.aws_discover_workers)
    known = {key.region_code for key in (*stored, *(file.key for files in listing.files.values() for file in files))}
    names = request.region_names(settings)
    if listing.failures:  # an index that could not be read may be the one that lists the region
        known |= {name.lower() for name in names}
    regions = discovery.resolve_names("region", names, known)
    scope = Scope(scope.services, frozenset(regions), scope.include_reserved, scope.include_savings_plans)
    plan = make_plan(state, listing, scope, force=request.force, allow_shrink=request.allow_shrink)
    log.info(
        "%d files to download, %d unchanged, %d to remove",
        len(plan.downloads),
        len(plan.unchanged),
        len(plan.removals),
    )
    return plan


def _tally(run: Run, plan: Plan, stager: Stager) -> None:
    staged = [stager.staged[file] for file in plan.downloads if file in stager.staged]
    run.rows, run.changed = sum(each.row_count for each in staged), len(staged)
    run.skipped, run.retired, run.downloaded_bytes = (
        len(plan.unchanged),
        len(plan.removals),
        stager.downloaded_bytes,
    )
    run.failures = {str(offer): reason for offer, reason in (*plan.failures.items(), *plan.held_back.items())}
    run.failures |= {str(file.key): stager.failures[file] for file in plan.downloads if file in stager.failures}
    for each in staged:
        if each.unknown_term_types:
            run.failures[str(each.file.key)] = f"terms of unknown shape left out: {', '.join(each.unknown_term_types)}"


def _log_versions(settings: Settings) -> None:
    log.info(
        "aws-pricing-to-bq %s python=%s ijson_backend=%s download_workers=%d discover_workers=%d worker_processes=%d",
        __version__,
        platform.python_version(),
        BACKEND,
        settings.aws_max_workers,
        settings.aws_discover_workers,
        settings.worker_processes,
    )
