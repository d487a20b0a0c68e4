"""Walks AWS's indexes to learn which offer files exist, and at which version."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from aws_pricing_to_bq.errors import PricingError, describe
from aws_pricing_to_bq.pricelist.files import SAVINGS_PLAN, SERVICE, FileKey, Offer, OfferFile
from aws_pricing_to_bq.pricelist.problems import (
    MAX_INDEX_BYTES,
    BadFileError,
    MissingFileError,
    TransientError,
)
from aws_pricing_to_bq.pricelist.source import Source

T = TypeVar("T")
R = TypeVar("R")


class _MasterEntry(msgspec.Struct, rename="camel"):
    current_region_index_url: str | None = None
    version_index_url: str | None = None
    current_savings_plan_index_url: str | None = None
    savings_plan_version_index_url: str | None = None


class _MasterIndex(msgspec.Struct):
    offers: dict[str, _MasterEntry]


class _ServiceRegion(msgspec.Struct, rename="camel"):
    current_version_url: str


class _PlanRegion(msgspec.Struct, rename="camel"):
    region_code: str
    version_url: str


class _RegionIndex(msgspec.Struct):
    regions: dict[str, _ServiceRegion] | list[_PlanRegion]


@dataclass(frozen=True)
class OfferIndexes:
    """Where one service or Savings Plan lists its files."""

    region_index_url: str | None
    version_index_url: str | None
    plan: str | None = None  # the Savings Plan that discounts this service


Catalog = dict[Offer, OfferIndexes]


@dataclass(frozen=True)
class Listing:
    """What the region indexes said."""

    files: dict[Offer, list[OfferFile]]
    failures: dict[Offer, str]


def read_index(source: Source, url: str, shape: type[T]) -> T:
    def decode(chunks: Iterator[bytes]) -> T:
        try:
            return msgspec.json.decode(b"".join(chunks).decode("utf-8-sig"), type=shape)
        except (msgspec.ValidationError, RecursionError) as error:
            raise BadFileError(f"{url} is not a price list index: {error}") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise TransientError(f"{url} is not JSON: {error}") from error

    return source.read(url, decode, limit=MAX_INDEX_BYTES)


def read_catalog(source: Source) -> Catalog:
    try:
        master = read_index(source, "/offers/v1.0/aws/index.json", _MasterIndex)
    except MissingFileError as missing:
        try:
            master = read_index(source, "/offers/v1.0/cn/index.json", _MasterIndex)  # AWS China's tree
        except MissingFileError:
            raise PricingError(f"no price list at AWS_PRICING_BASE_URL: {missing}") from missing
    catalog: Catalog = {}
    for code, entry in master.offers.items():
        plan_url, plan = entry.current_savings_plan_index_url, None
        if plan_url:
            plan = _third_from_end(plan_url) or plan_url
            catalog[Offer(plan, SAVINGS_PLAN)] = OfferIndexes(plan_url, entry.savings_plan_version_index_url)
        catalog[Offer(code, SERVICE)] = OfferIndexes(entry.current_region_index_url, entry.version_index_url, plan)
    return catalog


def read_region_index(source: Source, offer: Offer, url: str | None) -> list[OfferFile]:
    if not url:
        raise BadFileError("the master index names no region index")
    regions = read_index(source, url, _RegionIndex).regions
    if isinstance(regions, dict):
        urls = {code: region.current_version_url for code, region in regions.items()}
    else:
        urls = {region.region_code: region.version_url for region in regions}
    return [
        OfferFile(FileKey(offer.service_code, region, offer.offer_type), _third_from_end(file_url), file_url)
        for region, file_url in urls.items()
    ]


def list_files(source: Source, catalog: Catalog, offers: Sequence[Offer], workers: int) -> Listing:
    def read(offer: Offer) -> list[OfferFile]:
        return read_region_index(source, offer, catalog[offer].region_index_url)

    return Listing(*fetch_each(read, offers, workers))


def fetch_each(fetch: Callable[[T], R], items: Sequence[T], workers: int) -> tuple[dict[T, R], dict[T, str]]:
    """Results by item, and the reason for each item that failed."""
    results: dict[T, R] = {}
    failures: dict[T, str] = {}
    pool = ThreadPoolExecutor(workers)
    try:
        for item, future in [(item, pool.submit(fetch, item)) for item in items]:
            try:
                results[item] = future.result()
            except PricingError as error:
                failures[item] = describe(error)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait for a stalled request
    return results, failures


def _third_from_end(url: str) -> str:
    parts = url.split("/")
    return parts[-3] if len(parts) >= 3 else ""
