"""How offers and their files are named."""

from typing import NamedTuple

SERVICE = "service"
SAVINGS_PLAN = "savings_plan"


class Offer(NamedTuple):
    """A service or a Savings Plan: what one region index lists."""

    service_code: str
    offer_type: str

    def __str__(self) -> str:
        return self.service_code


class FileKey(NamedTuple):
    service_code: str
    region_code: str
    offer_type: str

    @property
    def offer(self) -> Offer:
        return Offer(self.service_code, self.offer_type)

    def __str__(self) -> str:
        return f"{self.service_code}/{self.region_code}"


class OfferFile(NamedTuple):
    key: FileKey
    version: str
    url: str
