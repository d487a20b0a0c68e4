"""A folder in the shape of AWS's Price List Bulk API."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aws_pricing_to_bq.sample.layout import aws_json


def version_time(version: str) -> str:
    return f"{datetime.strptime(version, '%Y%m%d%H%M%S').replace(tzinfo=UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class _Offer:
    root: str
    is_plan: bool
    discounted_by: str | None = None
    versions: list[str] = field(default_factory=list)


class PriceTree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._offers: dict[str, _Offer] = {}
        self._write_master()

    def publish(self, service: str, version: str, files: Mapping[str, Any], *, plan: str | None = None) -> None:
        """Make these the service's current files, by region. Each is as for `write`, or None for no file."""
        offer = self._offers.setdefault(service, _Offer(f"/offers/v1.0/aws/{service}", is_plan=False))
        offer.discounted_by = plan or offer.discounted_by
        self._publish(offer, version, files)

    def publish_plan(self, plan: str, version: str, files: Mapping[str, Any]) -> None:
        """The master index shows it once a service names it as its `plan`."""
        self._publish(
            self._offers.setdefault(plan, _Offer(f"/savingsPlan/v1.0/aws/{plan}", is_plan=True)), version, files
        )

    def retire(self, code: str) -> None:
        del self._offers[code]
        self._write_master()

    def write(self, url: str, content: Any) -> None:
        """The content is a document, its bytes, or the path of a file to link to."""
        path = self.folder / url.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif isinstance(content, Path):
            path.hardlink_to(content)
        else:
            with path.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(aws_json(content))

    def _publish(self, offer: _Offer, version: str, files: Mapping[str, Any]) -> None:
        offer.versions = sorted({*offer.versions, version})
        urls = {region: f"{offer.root}/{version}/{region}/index.json" for region in files}
        for region, content in files.items():
            if content is not None:
                self.write(urls[region], content)
        regions: Any = {region: {"regionCode": region, "currentVersionUrl": url} for region, url in urls.items()}
        if offer.is_plan:
            regions = [{"regionCode": region, "versionUrl": url} for region, url in urls.items()]
        for name in (version, "current"):
            self.write(f"{offer.root}/{name}/region_index.json", {"regions": regions})
        self.write(_version_index_url(offer), {"currentVersion": version, "versions": _versions(offer)})
        self._write_master()

    def _write_master(self) -> None:
        entries = {}
        for code, offer in self._offers.items():
            if offer.is_plan:
                continue
            entries[code] = {
                "offerCode": code,
                "versionIndexUrl": _version_index_url(offer),
                "currentRegionIndexUrl": f"{offer.root}/current/region_index.json",
            }
            if plan := self._offers.get(offer.discounted_by or ""):
                entries[code]["savingsPlanVersionIndexUrl"] = _version_index_url(plan)
                entries[code]["currentSavingsPlanIndexUrl"] = f"{plan.root}/current/region_index.json"
        self.write("/offers/v1.0/aws/index.json", {"formatVersion": "v1.0", "offers": entries})


def _version_index_url(offer: _Offer) -> str:
    return f"{offer.root}/current/index.json" if offer.is_plan else f"{offer.root}/index.json"


def _versions(offer: _Offer) -> Any:
    if offer.is_plan:
        return [
            {"publicationDate": version_time(each), "offerVersionUrl": f"{offer.root}/{each}/region_index.json"}
            for each in offer.versions
        ]
    return {
        each: {
            "versionEffectiveBeginDate": version_time(each),
            "versionEffectiveEndDate": following and version_time(following),
            "offerVersionUrl": f"{offer.root}/{each}/index.json",
        }
        for each, following in zip(offer.versions, [*offer.versions[1:], ""], strict=True)
    }
