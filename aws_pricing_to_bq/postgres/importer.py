"""Imports the exports that a table has not taken, each in one transaction."""

import time
from collections.abc import Iterator

from aws_pricing_to_bq.errors import PricingError, describe
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.postgres.config import Database, Integration, Method, TableName, Waivers
from aws_pricing_to_bq.postgres.database import Connection, connected, explained, lock
from aws_pricing_to_bq.postgres.exports import Exports, Manifest
from aws_pricing_to_bq.postgres.ledger import Ledger, next_export, require_no_gap
from aws_pricing_to_bq.postgres.target import Target

_FIRST_POLL_S, _LONGEST_POLL_S = 0.2, 10


class Importer:
    def __init__(self, exports: Exports, integration: Integration, table: TableName, waivers: Waivers) -> None:
        self._exports = exports
        self._integration = integration
        self._table = table
        self._waivers = waivers

    def run(self, db: Database, wait_s: float) -> Iterator[Manifest]:
        """Yields each export once it is committed. Waits only while there has been none."""
        deadline, pause_s = time.monotonic() + wait_s, _FIRST_POLL_S
        with connected(db) as connection:
            ledger = Ledger(connection, self._integration.name, self._table)
            ledger.create()
            self._skip(ledger)
            while True:
                while manifest := self._import_next(connection, ledger):
                    deadline = 0
                    yield manifest
                if (left_s := deadline - time.monotonic()) <= 0:
                    return
                if pause_s == _FIRST_POLL_S:
                    log.info(
                        "%s: waiting up to %g s for an export in %s", self._integration.name, wait_s, self._exports
                    )
                time.sleep(min(pause_s, left_s))
                pause_s = min(pause_s * 1.5, _LONGEST_POLL_S)

    def _import_next(self, connection: Connection, ledger: Ledger) -> Manifest | None:
        method, target = self._integration.method, Target(connection, self._table)
        with connection.transaction():
            lock(connection, *self._table)
            is_dropped = method is Method.replace and not target.columns()  # refilling it can double nothing
            ids, taken = self._exports.ids(), {} if is_dropped else ledger.read()
            if not (export_id := next_export(ids, taken, method)):
                return None
            try:
                with explained():
                    manifest = self._exports.manifest(export_id)
                    if method is not Method.replace and not self._waivers.allow_gap:
                        require_no_gap(manifest, ids, taken)
                    target.fill(self._exports, manifest, self._integration)
            except (PricingError, OSError) as error:
                raise PricingError(f"cannot import {export_id} into {self._table}: {describe(error)}") from error
            ledger.record(export_id, method, manifest.rows)
        return manifest

    def _skip(self, ledger: Ledger) -> None:
        """An export that the table can never take would otherwise hold up all later ones."""
        for export_id in self._waivers.skipped_ids:
            if export_id in self._exports.ids():
                ledger.record(export_id, self._integration.method, None)
                log.info("%s: skipped %s", self._integration.name, export_id)
