"""Walks AWS's version indexes to learn which offer files were in effect on past days."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import msgspec

from aws_pricing_to_bq.pricelist.discovery import Catalog, fetch_each, read_index, read_region_index
from aws_pricing_to_bq.pricelist.files import FileKey, Offer, OfferFile
from aws_pricing_to_bq.pricelist.problems import BadFileError, MissingFileError
from aws_pricing_to_bq.pricelist.source import Source
from aws_pricing_to_bq.pricelist.values import instant


class _ServiceVersion(msgspec.Struct, rename="camel"):
    version_effective_begin_date: str
    offer_version_url: str
    version_effective_end_date: str | None = None


class _PlanVersion(msgspec.Struct, rename="camel"):
    publication_date: str
    offer_version_url: str


class _VersionIndex(msgspec.Struct):
    versions: dict[str, _ServiceVersion] | list[_PlanVersion]


class Version(NamedTuple):
    offer: Offer
    begin: date
    end: date  # the first day after it; `date.max` while it is current
    region_index_url: str

    def __str__(self) -> str:
        return f"{self.offer} of {self.begin}"


class ArchivedFile(NamedTuple):
    file: OfferFile
    begin: date
    end: date
    # Whether the neighbouring version has the region. None where the archive does not say.
    existed_before: bool | None
    exists_after: bool | None


@dataclass(frozen=True)
class Archive:
    files: list[ArchivedFile] = field(default_factory=list)
    regions: set[str] = field(default_factory=set)  # also today's, so that a filter's spelling can be checked
    without_regions: list[Version] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


def read_versions(source: Source, offer: Offer, url: str | None) -> list[Version]:
    """Oldest first, with one version for any day."""
    if not url:
        raise BadFileError("the master index names no version index")
    listed = read_index(source, url, _VersionIndex).versions
    if isinstance(listed, dict):
        periods = [
            (v.version_effective_begin_date, v.version_effective_end_date, v.offer_version_url) for v in listed.values()
        ]
    else:
        periods = [(each.publication_date, None, each.offer_version_url) for each in listed]
    timed = sorted((instant(begin), url, instant(end).date() if end else date.max) for begin, end, url in periods)
    versions = [
        Version(offer, begin.date(), end, f"{url.rpartition('/')[0]}/region_index.json")
        for begin, url, end in timed
        if begin.date() < end  # AWS lists a period that ends before it begins
    ]
    cut = [each._replace(end=min(each.end, following.begin)) for each, following in pairwise(versions)]
    return [each for each in (*cut, *versions[-1:]) if each.begin < each.end]


def read_archive(
    source: Source, catalog: Catalog, offers: Sequence[Offer], since: date, until: date, workers: int
) -> Archive:
    """The files of each version that was in effect on any day from `since` to `until`, with its whole period."""
    timelines, failures = fetch_each(
        lambda offer: read_versions(source, offer, catalog[offer].version_index_url), offers, workers
    )
    versions = [version for timeline in timelines.values() for version in timeline]
    ending = {(each.offer, each.end): each for each in versions}
    beginning = {(each.offer, each.begin): each for each in versions}
    neighbours = {
        each: (ending.get((each.offer, each.begin)), beginning.get((each.offer, each.end)))
        for each in versions
        if each.begin <= until and since < each.end
    }
    current = [timeline[-1] for timeline in timelines.values() if timeline]
    needed = {*neighbours, *current, *(each for pair in neighbours.values() for each in pair if each)}
    listings, unread = fetch_each(lambda version: _files(source, version), sorted(needed), workers)

    archive = Archive(regions={key.region_code for files in listings.values() for key in files})
    archive.failures.update((str(name), reason) for name, reason in (*failures.items(), *unread.items()))
    for version, pair in neighbours.items():
        if any(each in unread for each in (version, *pair)):
            continue  # without its neighbours, a new or retired region could not be told
        if not listings[version]:
            archive.without_regions.append(version)
        before, after = (listings[each] if each else {} for each in pair)
        archive.files.extend(
            ArchivedFile(
                file, version.begin, version.end, key in before if before else None, key in after if after else None
            )
            for key, file in listings[version].items()
        )
    return archive


def _files(source: Source, version: Version) -> dict[FileKey, OfferFile]:
    try:
        return {file.key: file for file in read_region_index(source, version.offer, version.region_index_url)}
    except MissingFileError:
        return {}  # early versions are one file for all regions
