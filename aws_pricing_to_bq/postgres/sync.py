"""Runs each integration: export, prune, import. One that fails does not stop the others."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256
from pathlib import Path

from aws_pricing_to_bq.errors import PricingError, UnknownNameError, UsageError, describe, needs_extra
from aws_pricing_to_bq.logs import log, redact, tell
from aws_pricing_to_bq.postgres.access import google_access
from aws_pricing_to_bq.postgres.config import Config, Integration, Waivers
from aws_pricing_to_bq.postgres.config_file import read_config
from aws_pricing_to_bq.postgres.exports import Exports, Source
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.export import require_distinct
from aws_pricing_to_bq.warehouse.export_location import check_named_bucket, export_bucket


@dataclass
class Outcome:
    """What became of one integration. Exports that were imported before an error stay imported."""

    name: str
    export_id: str | None = None  # of the export that this run wrote
    exported_rows: int = 0
    imported_ids: tuple[str, ...] = ()
    imported_rows: int = 0
    error: str | None = None
    # Where the rows go, unless nothing is imported. The first two are unset where no connection was made.
    host: str | None = None
    database: str | None = None
    table: str | None = None


def sync(
    file: Path | str,
    settings: Settings,
    connect: Callable[[Settings], Warehouse],
    only: list[str],
    waivers: Waivers,
    now: datetime | None,
    *,
    export: bool,
    import_: bool,
    dry_run: bool,
) -> list[Outcome]:
    config = read_config(Path(file))
    config = config.model_copy(update={"export": export and config.export, "import_": import_ and config.import_})
    if not (config.export or config.import_):
        raise UsageError("both export and import are turned off, so there is nothing to do")
    integrations = _chosen(config, only)
    with google_access(config, settings) as settings:
        if config.gcs_name:
            check_named_bucket(settings, is_exporting=config.export)
        bucket = export_bucket(settings, config.gcs_name, config.gcs_folder)
        outcomes = [Outcome(each.name, table=_table_of(each) if config.import_ else None) for each in integrations]
        for integration, outcome in zip(integrations, outcomes, strict=True):
            exports = Exports(bucket, integration.name)
            located = settings.model_copy(update={"bq_location": integration.location or settings.bq_location})
            with _recorded_in(outcome):
                planned = None
                if config.export and dry_run:
                    planned = _preview(connect(located), _source(file, integration).query)
                    outcome.exported_rows = planned[1]
                elif config.export:
                    _export(
                        connect(located), config, _source(file, integration), exports, outcome, now or datetime.now(UTC)
                    )
                if config.import_:
                    _import(config, integration, exports, outcome, waivers, dry_run, planned)
    return outcomes


def _chosen(config: Config, only: list[str]) -> list[Integration]:
    known = [each.name for each in config.integrations]
    for name in only:
        if name not in known:
            raise UnknownNameError("integration", name, known)
    return [each for each in config.integrations if not only or each.name in only]


@contextmanager
def _recorded_in(outcome: Outcome) -> Iterator[None]:
    try:
        with needs_extra("postgres"):
            yield
    except Exception as error:
        log.debug("the failure in full:", exc_info=error)
        outcome.error = redact(describe(error))


def _table_of(integration: Integration) -> str | None:
    return str(integration.target_pg_table) if integration.target_pg_table else None


def _source(file: Path | str, integration: Integration) -> Source:
    if not integration.query:
        raise PricingError("it has no query to export; add one, or use --no-export")
    table = integration.target_pg_table
    origin = repr((str(Path(file).resolve()), _table_of(integration)))
    return Source(integration.query, sha256(origin.encode()).hexdigest()[:16], table.table if table else None)


def _preview(warehouse: Warehouse, sql: str) -> tuple[Sequence[str], int]:
    """The columns and the number of rows that an export would have."""
    from aws_pricing_to_bq.warehouse.dialect import as_subquery

    with warehouse.stream_user_query(f"SELECT * FROM {as_subquery(sql)} LIMIT 0") as empty:
        require_distinct(empty.columns)
    with warehouse.stream_user_query(f"SELECT COUNT(*) AS n FROM {as_subquery(sql)}") as counted:
        return empty.columns, counted.one()["n"]


def _export(
    warehouse: Warehouse, config: Config, source: Source, exports: Exports, outcome: Outcome, now: datetime
) -> None:
    manifest = exports.add(partial(warehouse.export, source.query, exports.bucket), source, now)
    outcome.export_id, outcome.exported_rows = manifest.export_id, manifest.rows
    log.info("%s: exported %d rows to %s/%s", exports.name, manifest.rows, exports, manifest.export_id)
    try:
        exports.prune(timedelta(days=config.keep_days))
    except (PricingError, OSError) as error:
        log.warning("%s: could not prune old exports: %s", exports.name, describe(error))


def _import(
    config: Config,
    integration: Integration,
    exports: Exports,
    outcome: Outcome,
    waivers: Waivers,
    dry_run: bool,
    planned: tuple[Sequence[str], int] | None,
) -> None:
    # A machine that only exports needs no driver.
    from aws_pricing_to_bq.postgres.database import connected, destination
    from aws_pricing_to_bq.postgres.importer import Importer

    if not (table := integration.target_pg_table):
        raise PricingError("it has no target_pg_table to fill; add one, or use --no-import")
    with connected(config.db) as connection:
        outcome.host, outcome.database = destination(connection)
        importer = Importer(connection, exports, integration, table, waivers)
        if dry_run:
            outcome.imported_rows = sum(importer.preview(planned))
            return
        wait_s = 0 if outcome.export_id else integration.timeout  # if ours is taken already, no other is due
        for manifest in importer.run(config.db, wait_s):
            outcome.imported_ids += (manifest.export_id,)
            outcome.imported_rows += manifest.rows
            log.info("%s: imported %d rows of %s into %s", integration.name, manifest.rows, manifest.export_id, table)
    if not outcome.imported_ids:
        tell(f"{integration.name}: no new export in {exports}")
