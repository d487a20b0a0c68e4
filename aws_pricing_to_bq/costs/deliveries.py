"""Finds the files that count. Each delivery repeats its whole month, so only a current manifest's files do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from aws_pricing_to_bq.costs.sources import File, locate
from aws_pricing_to_bq.errors import PricingError

_MANIFEST = re.compile(r"(?:^|-)manifest\.json$", re.IGNORECASE)
_DATA = re.compile(r"\.(?:[ct]sv(?:\.gz)?|zip|parquet)$", re.IGNORECASE)
_NOT_DATA = re.compile(r"(?:^|/)(?:\.|__MACOSX/|cost_and_usage_data_status/)")  # the last is a table for Athena
_PERIOD_FOLDER = re.compile(r"(?:^|/)((?:data/)?billing_period=[\d-]+|\d{8}-\d{8}|year=\d+/month=\d+)/", re.IGNORECASE)
_CHUNK = re.compile(r"(.*)-(\d+)\.[a-z.]+")


class Delivery(NamedTuple):
    """Files that belong together. Two deliveries of one month are rivals, never added up."""

    name: str
    files: tuple[File, ...]
    identity: str | None = None  # a manifest's own id; None for loose files


class _Manifest(msgspec.Struct, rename="camel"):
    assembly_id: str = ""
    execution_id: str = ""
    report_keys: list[str] | None = None
    data_files: list[str] | None = None


def find_deliveries(sources: Sequence[str], gcs_emulator_host: str | None) -> list[Delivery]:
    found: list[Delivery] = []
    named: dict[str, File] = {}
    for source in sources:
        store, path = locate(source, gcs_emulator_host)
        # Asking whether a prefix is a file takes a right that a policy for `prefix/*` does not give.
        if source.endswith("/") or not (file := store.file(path)):
            below = list(_in_folder(path, store.files_below(path)))
            if not below:
                raise PricingError(f"{store.uri(path)} has no manifest and no CSV, zip or Parquet file")
            found += below
        elif _MANIFEST.search(path.name):
            found.append(_follow(file, {}))
        else:
            named[str(file)] = file
    by_folder = defaultdict(list)
    for file in named.values():
        # A shell's pattern over AWS's own folders names every delivery of a month.
        by_folder[str(file.path.parent) if _period_folder(file.path) else ""].append(file)
    found += [Delivery(str(files[0]), tuple(files)) for files in by_folder.values()]
    return list({frozenset(map(str, each.files)) or each.name: each for each in found}.values())


def chunk_of(path: PurePosixPath) -> tuple[str, int] | None:
    """The report's name and the chunk's number, where the file is named as AWS names them."""
    match = _CHUNK.fullmatch(path.name)
    return (match[1], int(match[2])) if match else None


def _in_folder(root: PurePosixPath, files: Sequence[File]) -> Iterator[Delivery]:
    listing = {file.path: file for file in files if not _NOT_DATA.search(str(file.path.relative_to(root)))}
    manifests = {path for path in listing if _MANIFEST.search(path.name)}
    # Each versioned delivery keeps a copy of its manifest one folder below the current one.
    current = [path for path in sorted(manifests) if path.parent.parent / path.name not in manifests]
    deliveries = [_follow(listing[path], listing) for path in current]
    yield from deliveries
    governed = {_report_month(file.path) for delivery in deliveries for file in delivery.files}
    governed |= {_report_month(PurePosixPath(str(path).replace("/metadata/", "/data/"))) for path in current}
    loose = defaultdict(list)
    for file in listing.values():
        if _DATA.search(file.path.name) and _report_month(file.path) not in governed:
            loose[file.path.parent].append(file)
    for folder, chunks in loose.items():
        yield Delivery(str(chunks[0]) if len(chunks) == 1 else chunks[0].store.uri(folder), tuple(chunks))


def _report_month(path: PurePosixPath) -> tuple[str, ...]:
    """What all deliveries of one report and month have in common."""
    if period := _period_folder(path):
        return (str(path)[: period.end()],)
    chunk = chunk_of(path)
    return (str(path.parent), chunk[0]) if chunk else (str(path),)


def _period_folder(path: PurePosixPath | str) -> re.Match[str] | None:
    return next(reversed(list(_PERIOD_FOLDER.finditer(str(path)))), None)


def _follow(file: File, listing: Mapping[PurePosixPath, File]) -> Delivery:
    try:
        manifest = msgspec.json.decode(file.store.read(file.path).decode("utf-8-sig"), type=_Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise PricingError(f"{file} is not a readable manifest: {error}") from None
    keys = manifest.report_keys if manifest.data_files is None else manifest.data_files
    if keys is None:
        raise PricingError(f"{file} is no report's manifest: it has neither reportKeys nor dataFiles")
    files = tuple(_resolve(file, key, listing) for key in dict.fromkeys(keys))
    return Delivery(str(file), files, manifest.assembly_id or manifest.execution_id)


def _resolve(manifest: File, key: str, listing: Mapping[PurePosixPath, File]) -> File:
    """A key names the bucket that AWS wrote to. A copy elsewhere keeps the path from the period's folder on."""
    name, folders = PurePosixPath(key).name, manifest.path.parents
    period = _period_folder(key)
    tail = key[period.start(1) :] if period else name
    places = [place / tail for folder in folders[:4] for place in (folder, folder / _report_name(manifest))]
    if not period:
        places = [folders[0].joinpath(*PurePosixPath(key).parts[at:]) for at in range(key.count("/"))]
    if not (period and _period_folder(manifest.path)) or f"/{folders[0].name}/{name}" in key:
        places.append(folders[0] / name)  # saved side by side
    places = [place for place in places if ".." not in place.parts]
    known = (listing[place] for place in places if place in listing)
    if file := next(known, None) or next(filter(None, map(manifest.store.file, places)), None):
        return file
    raise PricingError(f"{manifest} lists {key}, which is not there; is the delivery or its copy still under way?")


def _report_name(manifest: File) -> str:
    return _MANIFEST.sub("", manifest.path.name)
