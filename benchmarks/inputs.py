"""Seeded, invented price lists. Each is generated once, into benchmarks/inputs/."""

import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from aws_pricing_to_bq.sample.documents import REGIONS, Edition
from aws_pricing_to_bq.sample.ec2 import ec2_document, plan_document
from aws_pricing_to_bq.sample.services import PLAN
from aws_pricing_to_bq.sample.tree import PriceTree

FOLDER = Path(__file__).with_name("inputs")
FIRST = Edition("20260101000000")
SECOND = Edition("20260201000000", repriced_percent=1)
VIRGINIA = REGIONS["us-east-1"]


def cached(write: Callable[[Path], None]) -> Callable[[], Path]:
    @wraps(write)
    def folder() -> Path:
        path = FOLDER / write.__name__
        if not path.exists():
            unfinished = path.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            write(unfinished)
            unfinished.rename(path)
        return path

    return folder


@cached
def ec2_500mb(folder: Path) -> None:
    PriceTree(folder).publish("AmazonEC2", FIRST.version, {VIRGINIA.code: ec2_document(VIRGINIA, FIRST, types=1000)})


@cached
def plan_500mb(folder: Path) -> None:
    tree = PriceTree(folder)
    tree.publish_plan(PLAN, FIRST.version, {VIRGINIA.code: plan_document(VIRGINIA, FIRST, types=2000)})
    tree.publish("AmazonEC2", FIRST.version, {}, plan=PLAN)


def _four_regions(folder: Path, edition: Edition) -> None:
    files = {code: ec2_document(region, edition, types=500) for code, region in REGIONS.items()}
    PriceTree(folder).publish("AmazonEC2", edition.version, files)


@cached
def ec2_4x250mb(folder: Path) -> None:
    _four_regions(folder, FIRST)


@cached
def ec2_4x250mb_republished(folder: Path) -> None:
    _four_regions(folder, SECOND)
