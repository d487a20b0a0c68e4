"""The one way in which stored data changes its form: numbered steps, of which the last gives the format's version."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aws_pricing_to_bq.errors import NewerFormatError, NotLoadedError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.schema import Column, Table
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

T = TypeVar("T")

SQL = SqlFiles(__file__)

FIRST_VERSION = 1
VERSION = Column("format_version", "INT64", "A release refuses a version above its own", True)
LOCKED_AT = Column("locked_at", "TIMESTAMP", "When a writer last held the lock")
DERIVED = Column("derived", "STRING", "The views or models as last set up. One that a release lacks is dropped")


@dataclass(frozen=True)
class Migration(Generic[T]):
    """A run may be killed at any point of `apply`, or just after it, so it must be safe to repeat."""

    description: str
    apply: Callable[[T], None]


def version_of(migrations: Sequence[Migration[T]]) -> int:
    return FIRST_VERSION + len(migrations)


def pending(migrations: Sequence[Migration[T]], stored: int, subject: object) -> list[tuple[int, Migration[T]]]:
    """The steps that data of the stored version lacks, each with the version that it leads to."""
    if stored > (known := version_of(migrations)):
        raise NewerFormatError(
            f"{subject} has stored format {stored} and this release knows {known}; upgrade aws-pricing-to-bq"
        )
    return [(version, step) for version, step in enumerate(migrations, FIRST_VERSION + 1) if version > stored]


@dataclass(frozen=True)
class StoredFormat:
    """A dataset's version, in the one row of a table that its writers also lock."""

    table: Table
    migrations: Sequence[Migration[Warehouse]]
    subject: str  # for messages

    @property
    def version(self) -> int:
        return version_of(self.migrations)

    def read(self, warehouse: Warehouse) -> dict[str, Any] | None:
        """The row, or None before there is one. Readers call it too, since it refuses a later release's format."""
        try:
            row = next(iter(warehouse.query(f"SELECT * FROM {self.table.name} ORDER BY format_version DESC")), None)
        except NotLoadedError:
            return None
        if row:
            pending(self.migrations, row["format_version"], f"{self.subject} in {warehouse}")
        return row

    def upgrade(self, warehouse: Warehouse) -> dict[str, Any] | None:
        """Applies the pending steps, and returns the row as they leave it."""
        row = self.read(warehouse)
        steps = pending(self.migrations, row["format_version"], warehouse) if row else []
        for version, step in steps:
            log.info("upgrading %s to stored format %d: %s", self.subject, version, step.description)
            step.apply(warehouse)
            record = f"UPDATE {self.table.name} SET format_version = @version WHERE format_version < @version"
            warehouse.execute([record], {"version": version})
        return self.read(warehouse) if steps else row

    def drop_retired(self, warehouse: Warehouse, stored: str | None, derived: Collection[str]) -> None:
        """`stored` is the row's `derived`."""
        if retired := set((stored or "").split()) - set(derived):
            warehouse.drop(self.table.dataset, retired)

    def lock(self, is_unchanged_sql: str) -> str:
        """Opens a transaction, and undoes it with a ConflictError unless that condition holds."""
        return SQL("lock", table=self.table.name, version=str(self.version), is_unchanged=is_unchanged_sql)


def recording_derived(table: Table, names: str) -> Migration[Warehouse]:
    """The step from version 1, which did not note its views or models."""

    def apply(warehouse: Warehouse) -> None:
        warehouse.define([table])
        warehouse.execute([f"UPDATE {table.name} SET derived = @names WHERE derived IS NULL"], {"names": names})

    return Migration("note which views and models it has", apply)
