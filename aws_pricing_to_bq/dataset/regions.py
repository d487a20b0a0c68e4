"""AWS's regions: what people call them, and the prefixes by which usage types name them."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from aws_pricing_to_bq.names import folded

GLOBAL = "aws-other"
UNPREFIXED = "us-east-1"  # its older usage types have no prefix

_REGIONS = {  # code: the prefixes, then the names
    "af-south-1": ("AFS1", "Cape Town", "South Africa"),
    "ap-east-1": ("APE1", "Hong Kong"),
    "ap-east-2": ("APE2", "Taipei", "Taiwan"),
    "ap-northeast-1": ("APN1", "Tokyo"),
    "ap-northeast-2": ("APN2", "Seoul", "Korea"),
    "ap-northeast-3": ("APN3", "Osaka"),
    "ap-south-1": ("APS3", "Mumbai"),
    "ap-south-2": ("APS5", "Hyderabad"),
    "ap-southeast-1": ("APS1", "Singapore"),
    "ap-southeast-2": ("APS2", "Sydney"),
    "ap-southeast-3": ("APS4", "Jakarta", "Indonesia"),
    "ap-southeast-4": ("APS6", "Melbourne"),
    "ap-southeast-5": ("APS7", "Malaysia"),
    "ap-southeast-6": ("APS8", "New Zealand"),
    "ap-southeast-7": ("APS9", "Thailand"),
    "ca-central-1": ("CAN1", "Canada Central", "Montreal"),
    "ca-west-1": ("CAN2", "Calgary", "Canada West"),
    "cn-north-1": ("CNN1", "Beijing"),
    "cn-northwest-1": ("CNW1", "Ningxia"),
    "eu-central-1": ("EUC1", "Frankfurt", "Germany"),
    "eu-central-2": ("EUC2", "Zurich", "Switzerland"),
    "eu-north-1": ("EUN1", "Stockholm", "Sweden"),
    "eu-south-1": ("EUS1", "Milan", "Italy"),
    "eu-south-2": ("EUS2", "Spain"),
    "eu-west-1": ("EU EUW1", "Ireland", "Dublin"),
    "eu-west-2": ("EUW2", "London"),
    "eu-west-3": ("EUW3", "Paris", "France"),
    "il-central-1": ("ILC1", "Tel Aviv", "Israel"),
    "me-central-1": ("MEC1", "UAE"),
    "me-south-1": ("MES1", "Bahrain"),
    "mx-central-1": ("MXC1", "Mexico Central", "Mexico"),
    "sa-east-1": ("SAE1", "Sao Paulo", "Brazil"),
    "us-east-1": ("USE1", "N. Virginia", "Virginia", "North Virginia", "Northern Virginia"),
    "us-east-2": ("USE2", "Ohio"),
    "us-gov-east-1": ("UGE1", "GovCloud East", "AWS GovCloud US-East"),
    "us-gov-west-1": ("UGW1", "GovCloud West", "AWS GovCloud US-West", "AWS GovCloud US"),
    "us-west-1": ("USW1", "N. California", "California", "North California", "Northern California"),
    "us-west-2": ("USW2", "Oregon"),
    GLOBAL: ("Global", "Global"),
}
_LOCAL_ZONES = {
    "us-east-1-atl-1": "Atlanta",
    "us-east-1-bos-1": "Boston",
    "us-east-1-chi-1": "Chicago",
    "us-east-1-dfw-1": "Dallas",
    "us-east-1-iah-1": "Houston",
    "us-east-1-mci-1": "Kansas City",
    "us-east-1-mia-1": "Miami",
    "us-east-1-msp-1": "Minneapolis",
    "us-east-1-nyc-1": "New York City",
    "us-east-1-phl-1": "Philadelphia",
    "us-west-2-den-1": "Denver",
    "us-west-2-las-1": "Las Vegas",
    "us-west-2-lax-1": "Los Angeles",
    "us-west-2-pdx-1": "Portland",
    "us-west-2-phx-1": "Phoenix",
    "us-west-2-sea-1": "Seattle",
}
NAMES = {name: code for code, (_, *names) in _REGIONS.items() for name in names}
NAMES |= {name: code for code, name in _LOCAL_ZONES.items()}

_BY_FOLDED_NAME = {folded(name): code for name, code in NAMES.items()}
_CODE = re.compile(r"([a-z]{2,4}(?:-[a-z]{2,3})?-(?:central|(?:north|south)?(?:east|west)?)-\d+)(?:-([a-z0-9-]+))?")


def named_region(name: str) -> str | None:
    """`ireland` and `EU (Ireland)` are eu-west-1. A code counts by its shape, since AWS keeps opening regions."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip().lower()
    if plain == GLOBAL or _CODE.fullmatch(plain):
        return plain
    return _BY_FOLDED_NAME.get(folded(plain)) or _BY_FOLDED_NAME.get(folded(plain.rpartition("(")[2]))


def region_name(code: str) -> str:
    return next((name for name, each in NAMES.items() if each == code), code)


@cache
def usage_prefixes(code: str) -> tuple[str, ...]:
    """In lower case, longest first: usw2-den1- and den1- for a Local Zone, and use1wl1bna1- for a Wavelength Zone."""
    parent, zone = match.groups() if (match := _CODE.fullmatch(code)) else (code, None)
    short = _REGIONS.get(parent, ("",))[0].lower().split()
    if zone:
        zone = zone.replace("-", "")
        short = [zone, *(f"{each}{dash}{zone}" for each in short for dash in ("-", ""))]
    return tuple(sorted((f"{each}-" for each in (code, *short)), key=len, reverse=True))


def region_of_usage(usage_type: str, codes: Collection[str]) -> str | None:
    """The region that its prefix names, among the known ones and these."""
    lower = usage_type.lower()
    prefixes = ((prefix, code) for code in {*NAMES.values(), *codes} for prefix in usage_prefixes(code))
    return max(((len(prefix), code) for prefix, code in prefixes if lower.startswith(prefix)), default=(0, None))[1]


def place_in_global_file(region_code: str, usage_type: str | None) -> str | None:
    """Old files hold every region under aws-other, so only a usage type says where: Singapore, for APS1-."""
    code = region_of_usage(usage_type, ()) if region_code == GLOBAL and usage_type else None
    return region_name(code) if code and code != GLOBAL else None
