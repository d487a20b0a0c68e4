"""Imports the exports that a table has not taken, each in one transaction."""

import time
from collections.abc import Iterator, Sequence

from aws_pricing_to_bq.errors import PricingError, describe
from aws_pricing_to_bq.logs import log, tell
from aws_pricing_to_bq.postgres.config import Database, Integration, Method, TableName, Waivers
from aws_pricing_to_bq.postgres.database import Connection, lock, translate_errors
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.ledger import Ledger, Taken
from aws_pricing_to_bq.postgres.lock_waits import bounded_lock_waits
from aws_pricing_to_bq.postgres.pending import foreign_exports, pending_exports, require_no_gap
from aws_pricing_to_bq.postgres.target import Target

_FIRST_POLL_S, _LONGEST_POLL_S = 0.2, 10


class Importer:
    def __init__(
        self, connection: Connection, exports: Exports, integration: Integration, table: TableName, waivers: Waivers
    ) -> None:
        self._connection, self._exports, self._table, self._waivers = connection, exports, table, waivers
        self._integration = (
            integration.model_copy(update={"allow_shrink": True}) if waivers.allow_shrink else integration
        )
        self._ledger, self._target = Ledger(connection, integration.name, table), Target(connection, table)

    def run(self, db: Database, wait_s: float) -> Iterator[Manifest]:
        """Yields each export once it is committed. Waits only while there has been none."""
        deadline, pause_s = time.monotonic() + wait_s, _FIRST_POLL_S
        with self._connection.transaction(), bounded_lock_waits(self._connection, db, self._integration):
            self._ledger.create()
            self._skip()
        while True:
            while manifest := self._import_next(db):
                deadline = 0
                yield manifest
            if (left_s := deadline - time.monotonic()) <= 0:
                break
            if pause_s == _FIRST_POLL_S:
                log.info("%s: waiting up to %g s for an export in %s", self._integration.name, wait_s, self._exports)
            time.sleep(min(pause_s, left_s))
            pause_s = min(pause_s * 1.5, _LONGEST_POLL_S)
        self._warn_of_foreign_exports()

    def preview(self, planned: tuple[Sequence[str], int] | None) -> Iterator[int]:
        """Tells what `run` would do, and yields each import's rows. `planned` has a new export's columns and rows."""
        name, taken, imports = self._integration.name, self._taken(), []
        done = {*taken, *self._waivers.skipped_ids}
        if not (planned and self._integration.method is Method.replace):
            for export_id in pending_exports(self._exports, self._integration, taken):
                if export_id not in done:
                    manifest = self._checked_manifest(export_id, done)
                    imports.append(([column.name for column in manifest.columns], manifest.rows))
                    done.add(export_id)
        for columns, rows in [*imports, planned] if planned else imports:
            tell(f"{name}: {self._target.preview(columns, rows, self._integration)}")
            yield rows
        self._warn_of_foreign_exports()

    def _import_next(self, db: Database) -> Manifest | None:
        with self._connection.transaction(), bounded_lock_waits(self._connection, db, self._integration):
            lock(self._connection, *self._table)
            taken = self._taken()
            if not (export_id := next(pending_exports(self._exports, self._integration, taken), None)):
                return None
            try:
                with translate_errors():
                    manifest = self._checked_manifest(export_id, set(taken))
                    self._target.fill(self._exports, manifest, self._integration)
            except (PricingError, OSError) as error:
                raise PricingError(f"cannot import {export_id} into {self._table}: {describe(error)}") from error
            self._ledger.record(export_id, self._integration.method, manifest.rows)
        return manifest

    def _taken(self) -> dict[str, Taken]:
        is_dropped = self._integration.method is Method.replace and not self._target.columns()
        return {} if is_dropped else self._ledger.read()  # refilling a dropped table can double nothing

    def _checked_manifest(self, export_id: str, taken: set[str]) -> Manifest:
        manifest = self._exports.manifest(export_id)
        if self._integration.method is not Method.replace and not self._waivers.allow_gap:
            require_no_gap(manifest, self._exports.ids(), taken)
        return manifest

    def _skip(self) -> None:
        """An export that the table can never take would otherwise hold up all later ones."""
        for export_id in self._waivers.skipped_ids:
            if export_id in self._exports.ids():
                self._ledger.record(export_id, self._integration.method, None)
                log.info("%s: skipped %s", self._integration.name, export_id)

    def _warn_of_foreign_exports(self) -> None:
        if foreign := foreign_exports(self._exports, self._integration, self._taken()):
            log.warning(
                "%s: passed over %s, of another query; if two files have an integration of this name, rename one",
                self._integration.name,
                foreign[0] if len(foreign) == 1 else f"{len(foreign)} exports up to {foreign[-1]}",
            )
