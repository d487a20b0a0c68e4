"""The floor for many small files: find them and fetch them over as many connections as the product uses."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import requests

from aws_pricing_to_bq.pricelist.files import OfferFile
from benchmarks.listing import CONNECTIONS, offer_files

_BASE = os.environ["AWS_PRICING_BASE_URL"]
_THREAD = threading.local()


def _connect() -> None:
    _THREAD.session = requests.Session()
    _THREAD.session.trust_env = False


def _fetch(file: OfferFile) -> int:
    return len(_THREAD.session.get(_BASE + file.url, timeout=60).content)


if __name__ == "__main__":
    files = offer_files(_BASE)
    with ThreadPoolExecutor(CONNECTIONS, initializer=_connect) as pool:
        fetched = 0 if "--discover-only" in sys.argv else sum(pool.map(_fetch, files))
    print(f"files={len(files)} bytes={fetched}")
