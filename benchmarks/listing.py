"""The offer files below a base URL. Every program that is timed finds them the same way."""

from aws_pricing_to_bq.pricelist import discovery
from aws_pricing_to_bq.pricelist.files import OfferFile
from aws_pricing_to_bq.pricelist.source import Source, SourceOptions

CONNECTIONS = 10


def offer_files(base: str) -> list[OfferFile]:
    source = Source(SourceOptions(base, timeout_s=60, attempts=1))
    catalog = discovery.read_catalog(source)
    listing = discovery.list_files(source, catalog, list(catalog), CONNECTIONS)
    return [file for files in listing.files.values() for file in files]
