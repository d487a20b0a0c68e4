"""What the warehouse holds, as far as planning needs it."""

from dataclasses import dataclass, field
from datetime import date

import msgspec
from msgspec import Struct

from aws_pricing_to_bq.pricelist.files import FileKey
from aws_pricing_to_bq.pricelist.scope import Scope
from aws_pricing_to_bq.warehouse import Warehouse
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles
from aws_pricing_to_bq.warehouse.tables import OPEN

SQL = SqlFiles(__file__)


class Publication(Struct):
    snapshot_date: date
    generation: int
    run_id: str | None
    scope: Scope | None  # None where another loader's rows were taken over
    is_unchanged: bool


class FilePeriod(Struct):
    valid_from: date
    valid_to: date
    version: str
    source_url: str | None
    includes_reserved: bool
    reader_revision: int
    row_count: int
    reserved_count: int
    size_bytes: int | None
    closed_because: str | None
    has_version_row: bool


@dataclass(frozen=True)
class State:
    publications: list[Publication] = field(default_factory=list)
    current: dict[FileKey, FilePeriod] = field(default_factory=dict)
    before_today: dict[FileKey, FilePeriod] = field(default_factory=dict)  # the last period that began earlier

    @property
    def latest(self) -> Publication | None:
        return self.publications[-1] if self.publications else None

    @property
    def generation(self) -> int:
        return self.latest.generation if self.latest else 0

    @property
    def changed_in(self) -> int:
        """The generation that first had the latest prices."""
        return max((each.generation for each in self.publications if not each.is_unchanged), default=0)


def read_state(warehouse: Warehouse, day: date) -> State:
    # The generation comes first: if a run publishes in between, this one's transaction is refused.
    state = State()
    for row in warehouse.query(SQL("publications")):
        scope = row["scope"] and msgspec.json.decode(row["scope"], type=Scope)
        state.publications.append(
            Publication(row["snapshot_date"], row["generation"], row["run_id"], scope, bool(row.get("is_unchanged")))
        )
    for row in warehouse.query(SQL("latest_file_periods")):
        key, period = FileKey(*map(row.pop, FileKey._fields)), FilePeriod(**row)
        if period.valid_to == OPEN:
            state.current[key] = period
        if period.valid_from < day:
            state.before_today[key] = period
    return state
