"""AWS's two public Spot feeds. Neither is documented, so another shape is refused rather than guessed at."""

import re
import zlib
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Struct

from aws_pricing_to_bq.pricelist.problems import MIB, BadFileError, MissingFileError
from aws_pricing_to_bq.pricelist.source import Source, SourceOptions

MAX_FEED_BYTES = 64 * MIB  # the real ones are under 4 MB
_SYSTEMS = {"linux": "Linux", "mswin": "Windows"}

_Name = Annotated[str, msgspec.Meta(pattern=r"^[\w.-]{1,100}\Z")]


class Sample(Struct):
    region_code: str
    instance_type: str
    operating_system: str
    hourly: Decimal | None = None
    interruption: str | None = None


class _Price(Struct):
    """The smallest are written like 9.0E-4."""

    USD: Annotated[str, msgspec.Meta(pattern=r"^(N/A\*?|[0-9]{1,9}(\.[0-9]{1,18})?([Ee]-[0-9])?)\Z")]


class _Value(Struct):
    name: str
    prices: _Price


class _Size(Struct, rename="camel"):
    size: _Name
    value_columns: list[_Value]


class _Family(Struct):
    sizes: list[_Size]


class _Region(Struct, rename="camel"):
    region: _Name
    instance_types: list[_Family]


class _Config(Struct):
    rate: Literal["perhr"]
    regions: list[_Region]


class _Prices(Struct):
    config: _Config


class _Band(Struct):
    index: int
    label: str


class _Advice(Struct):
    r: int


class _Advisor(Struct):
    ranges: list[_Band]
    spot_advisor: dict[_Name, dict[str, dict[_Name, _Advice]]]


def _prices(content: bytes) -> Iterator[Sample]:
    for region in msgspec.json.decode(content, type=_Prices).config.regions:
        for size in (size for family in region.instance_types for size in family.sizes):
            for value in size.value_columns:
                if value.name in _SYSTEMS and value.prices.USD[0].isdigit() and (hourly := Decimal(value.prices.USD)):
                    yield Sample(region.region, size.size, _SYSTEMS[value.name], hourly=hourly)


def _bands(content: bytes) -> Iterator[Sample]:
    advisor = msgspec.json.decode(content, type=_Advisor)
    labels = {band.index: band.label for band in advisor.ranges}
    for region, systems in advisor.spot_advisor.items():
        for system in _SYSTEMS.values():
            for instance_type, advice in systems.get(system, {}).items():
                if advice.r not in labels:
                    raise BadFileError(f"the feed has changed shape: it has no band {advice.r}")
                yield Sample(region, instance_type, system, interruption=labels[advice.r])


_READERS: dict[str, Callable[[bytes], Iterator[Sample]]] = {"prices": _prices, "advisor": _bands}


def read_feed(feed: str, place: str, options: SourceOptions) -> list[Sample]:
    """`place` is a URL or a file, which may be gzipped."""
    content = _download(place, options)
    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(wbits=31).decompress(content, MAX_FEED_BYTES)
        samples = sorted(_READERS[feed](content), key=lambda sample: sample.hourly or 0)
    except (msgspec.DecodeError, zlib.error, UnicodeDecodeError, RecursionError) as error:
        raise BadFileError(f"the feed is cut short or has changed shape: {error}") from None
    if not samples:
        raise BadFileError("the feed is empty")
    # The feed repeats some types. Should their prices ever differ, the higher one stays.
    return list({(each.region_code, each.instance_type, each.operating_system): each for each in samples}.values())


def _download(place: str, options: SourceOptions) -> bytes:
    if url := re.fullmatch(r"(https?://[^/]+)(.*)", place, re.I):
        base, path = url.groups()
    elif (file := Path(place.removeprefix("file://")).expanduser()).is_file():
        base, path = str(file.parent), f"/{file.name}"
    else:
        raise MissingFileError(f"{place} is no http(s) URL and no file")
    return Source(msgspec.structs.replace(options, base=base)).read(path, b"".join, limit=MAX_FEED_BYTES)
