"""Removes staged files, which only the run that wrote them needs."""

import re

from aws_pricing_to_bq.bucket import Bucket
from aws_pricing_to_bq.errors import describe
from aws_pricing_to_bq.logs import log


def remove_staged(bucket: Bucket, own_folder: str, staged_name: re.Pattern[str]) -> None:
    """This run's files, and those that dead runs left. The pattern's group is a run's folder; nothing else goes."""
    try:
        by_folder: dict[str, list[str]] = {}
        for match in filter(None, map(staged_name.fullmatch, bucket.names())):
            by_folder.setdefault(match[1], []).append(match[0])
        for folder, names in by_folder.items():
            if folder == own_folder or bucket.is_abandoned(folder):
                bucket.delete(name for name in reversed(names) if not name.endswith(".lock"))
    except Exception as error:
        log.warning("could not remove staging files; a later run will: %s", describe(error))
