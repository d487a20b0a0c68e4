"""Runs the real load on the invented sample, on three days, in a warehouse of its own."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from aws_pricing_to_bq import library
from aws_pricing_to_bq.loader.audit import Run
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import PLAN, publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.settings import Settings


@contextmanager
def sandbox() -> Iterator[Settings]:
    """An empty current folder and none of the user's variables, so never their `.env` or their warehouse."""
    before = os.environ.copy()
    with TemporaryDirectory(prefix="aws-pricing-demo-") as folder, chdir(folder):
        for name in before:
            if name.lower() in Settings.model_fields:
                del os.environ[name]
        os.environ.update(AWS_PRICING_BASE_URL=str(Path(folder, "prices")), LOG_LEVEL="WARNING")
        try:
            yield Settings()
        finally:
            os.environ.clear()
            os.environ.update(before)


def load_days(settings: Settings) -> Iterator[tuple[str, Run]]:
    """Each day's story and its run."""
    tree, today = PriceTree(Path(settings.aws_pricing_base_url)), datetime.now(UTC)
    first, second = today - timedelta(days=100), today - timedelta(days=1)
    publish_sample(tree, Edition(f"{first:%Y%m%d}000000"))
    yield "the first load", library.load(settings, now=first)
    yield "nothing was published", library.load(settings, now=second)
    publish_sample(tree, Edition(f"{today:%Y%m%d}000000", repriced_percent=1), ["AmazonEC2", PLAN])
    publish_sample(tree, Edition(f"{today:%Y%m%d}000000", repriced_percent=20), ["AmazonS3"])
    yield "EC2, its Savings Plans and S3 were republished", library.load(settings, now=today)
