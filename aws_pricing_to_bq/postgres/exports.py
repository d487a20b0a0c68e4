"""The exports of one integration: `<name>/<export id>/`, with shards and, written last, a manifest."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from secrets import token_hex

import msgspec

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.warehouse.export import SHARD_SUFFIX, Exported, Field

FORMAT = 1
_MANIFEST = "manifest.json"
_TIME = "%Y%m%dT%H%M%S%fZ"
_OUR_FILE = re.compile(r"(\d{8}T\d{12}Z-[0-9a-f]{8})/([^/]+)")
_ATTEMPTS = 5


class _Versioned(msgspec.Struct, frozen=True):
    format: int


class Manifest(_Versioned, frozen=True):
    export_id: str
    previous: str | None  # the chain that shows a gap
    rows: int
    columns: tuple[Field, ...]
    shards: tuple[str, ...]


class Exports:
    def __init__(self, bucket: Bucket, name: str) -> None:
        self.bucket = bucket
        self.name = name

    def __str__(self) -> str:
        return self.bucket.uri(self.name)

    def ids(self) -> list[str]:
        """Of the complete exports, oldest first."""
        return _complete(self._files())

    def path(self, export_id: str, file: str) -> str:
        return f"{self.name}/{export_id}/{file}"

    def manifest(self, export_id: str) -> Manifest:
        name = self.path(export_id, _MANIFEST)
        with self.bucket.fetched(name) as file:
            text = file.read_bytes()
        try:
            if msgspec.json.decode(text, type=_Versioned).format > FORMAT:
                raise PricingError(f"export {export_id} was written by a newer release; upgrade this one")
            manifest = msgspec.json.decode(text, type=Manifest)
        except msgspec.DecodeError as error:
            raise PricingError(f"{self.bucket.uri(name)} is damaged: {error}") from None
        if manifest.export_id != export_id or any("/" in shard for shard in manifest.shards):
            raise PricingError(f"{self.bucket.uri(name)} describes another folder")
        return manifest

    def add(self, write_shards: Callable[[str], Exported], now: datetime) -> Manifest:
        """`write_shards` fills the folder that it is given."""
        for _ in range(_ATTEMPTS):
            export_id = _id_after(self.ids(), now)
            try:
                exported = write_shards(f"{self.name}/{export_id}")
            except Exception:
                with suppress(Exception):  # pruning gets what this leaves
                    self._delete(export_id, self._files()[export_id])
                raise
            files = self._files()
            previous = max(_complete(files), default=None)
            if previous is None or previous < export_id:
                shards = tuple(file for file in files[export_id] if file.endswith(SHARD_SUFFIX))
                return self._publish(Manifest(FORMAT, export_id, previous, exported.rows, exported.columns, shards))
            # Importers may have the later one already, and these older rows must not follow it.
            log.info("%s: a later export finished first; exporting again", self.name)
            self._delete(export_id, files[export_id])
        raise PricingError("other exports keep finishing first; run fewer at once")

    def prune(self, before: datetime) -> None:
        """The newest export stays whatever its age: a new database starts from it, and the next one links to it."""
        files = self._files()
        newest = max(_complete(files), default=None)
        for export_id, names in files.items():
            if export_id != newest and _time_of(export_id) < before:
                self._delete(export_id, names)

    def _publish(self, manifest: Manifest) -> Manifest:
        with self.bucket.workspace(f"{self.name}/{manifest.export_id}") as workspace:
            file = workspace / f"{_MANIFEST}.new"
            file.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
            self.bucket.put(file, self.path(manifest.export_id, _MANIFEST))
        return manifest

    def _delete(self, export_id: str, files: list[str]) -> None:
        self.bucket.delete([self.path(export_id, _MANIFEST)])  # first, so that half an export never looks whole
        self.bucket.delete(self.path(export_id, file) for file in files if file != _MANIFEST)

    def _files(self) -> defaultdict[str, list[str]]:
        files = defaultdict(list)
        for name in self.bucket.names(self.name):
            if ours := _OUR_FILE.fullmatch(name.removeprefix(f"{self.name}/")):
                files[ours[1]].append(ours[2])
        return files


def _complete(files: dict[str, list[str]]) -> list[str]:
    return sorted(export_id for export_id, names in files.items() if _MANIFEST in names)


def _id_after(ids: list[str], now: datetime) -> str:
    """Ids sort in the order of their exports, even if this machine's clock is behind."""
    time = max(now, _time_of(ids[-1]) + timedelta(microseconds=1)) if ids else now
    return f"{time.astimezone(UTC):{_TIME}}-{token_hex(4)}"


def _time_of(export_id: str) -> datetime:
    return datetime.strptime(export_id.partition("-")[0], _TIME).replace(tzinfo=UTC)
