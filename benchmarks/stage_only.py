"""The product's load as far as a Cloud Run Job's own cores take it: discovery and staging, into a folder."""

import sys
from pathlib import Path
from uuid import uuid4

from aws_pricing_to_bq.loader.pool import Pool


def main(folder: Path) -> None:
    from aws_pricing_to_bq.settings import Settings

    settings, run_id = Settings(), uuid4().hex
    pool = Pool(settings.worker_processes)
    with pool.running():
        from aws_pricing_to_bq.bucket.folder import FolderBucket
        from aws_pricing_to_bq.loader.memory import Memory
        from aws_pricing_to_bq.loader.stage import staging
        from benchmarks.listing import offer_files

        memory = Memory(pool.pids)
        with memory.watching(), staging(settings, FolderBucket(folder), run_id, pool, memory) as stager:
            stager.stage(offer_files(settings.aws_pricing_base_url), {})
            rows = sum(each.row_count for each in stager.staged.values())
            print(f"rows={rows} staged_bytes={sum(path.stat().st_size for path in folder.rglob('*.gz'))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
