"""The product's load as far as a Cloud Run Job's own cores take it: discovery and staging."""

import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from aws_pricing_to_bq.bucket.folder import FolderBucket
from aws_pricing_to_bq.loader.memory import Memory
from aws_pricing_to_bq.loader.staging.pool import Pool
from aws_pricing_to_bq.loader.staging.stager import staging
from aws_pricing_to_bq.settings import Settings
from benchmarks.listing import offer_files


class CountingBucket(FolderBucket):
    """As with Cloud Storage, a shard leaves the machine once it is put."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.sizes: list[tuple[int, int]] = []  # packed and unpacked
        self.peak_waiting = 0

    def put(self, file: Path, name: str) -> None:
        with suppress(FileNotFoundError):  # another thread put one meanwhile
            self.peak_waiting = max(self.peak_waiting, sum(each.stat().st_size for each in file.parent.iterdir()))
        with file.open("rb") as shard:
            self.sizes.append((shard.seek(-4, 2) + 4, int.from_bytes(shard.read(), "little")))  # gzip's trailer
        file.unlink()


def main(folder: Path) -> None:
    settings, bucket = Settings(), CountingBucket(folder)
    pool = Pool(settings.worker_processes)
    memory = Memory(pool.pids)
    with pool.running(), memory.watching(), staging(settings, bucket, uuid4().hex, pool, memory) as stager:
        stager.stage(offer_files(settings.aws_pricing_base_url), {})
    rows, (packed, text) = (
        sum(each.row_count for each in stager.staged.values()),
        map(sum, zip(*bucket.sizes, strict=True)),
    )
    print(f"rows={rows} read={stager.downloaded_bytes} packed={packed} text={text} temporary={bucket.peak_waiting}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
