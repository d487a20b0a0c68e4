"""Runs the real load on the invented sample, over three days, in a warehouse of its own."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aws_pricing_to_bq import library
from aws_pricing_to_bq.loader.audit import Run
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import PLAN, publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.settings import Settings


def demo_settings(folder: Path) -> Settings:
    """Only defaults: nothing of the user's environment, so never their warehouse."""
    return Settings.model_construct(duckdb_path=folder / "demo.duckdb", aws_pricing_base_url=str(folder / "prices"))


def load_days(settings: Settings) -> Iterator[tuple[str, Run]]:
    """Each day's story and its run."""
    tree, today = PriceTree(Path(settings.aws_pricing_base_url)), datetime.now(UTC)
    first, second = today - timedelta(days=2), today - timedelta(days=1)
    publish_sample(tree, Edition(f"{first:%Y%m%d}000000"))
    yield "the first load", library.load(settings, now=first)
    yield "nothing was published", library.load(settings, now=second)
    publish_sample(tree, Edition(f"{today:%Y%m%d}000000", repriced_percent=1), ["AmazonEC2", PLAN])
    publish_sample(tree, Edition(f"{today:%Y%m%d}000000", repriced_percent=20), ["AmazonS3"])
    yield "EC2, its Savings Plans and S3 were republished", library.load(settings, now=today)
