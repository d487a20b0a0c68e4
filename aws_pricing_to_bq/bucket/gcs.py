"""A prefix of a Cloud Storage bucket."""

import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from filelock import FileLock
from google.api_core.exceptions import NotFound
from google.cloud.storage import Client
from google.cloud.storage.retry import DEFAULT_RETRY

from aws_pricing_to_bq import gcp
from aws_pricing_to_bq.bucket.folder import LOCK
from aws_pricing_to_bq.errors import PricingError

ABANDONED_AFTER = timedelta(hours=12)  # a live run writes to its folder far more often
_WORKSPACE = "aws-pricing-to-bq-staging-"


class GcsBucket:
    def __init__(self, name: str, prefix: str, *, project: str | None, emulator_host: str | None) -> None:
        self._bucket = Client(**gcp.client_arguments(project, emulator_host)).bucket(name)
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._retry = gcp.retry(DEFAULT_RETRY._predicate)

    def uri(self, name: str) -> str:
        return f"gs://{self._bucket.name}/{self._prefix}{name}"

    def put(self, file: Path, name: str) -> None:
        with self._translate_errors():
            self._blob(name).upload_from_filename(file, "application/octet-stream", retry=self._retry)
        file.unlink()

    @contextmanager
    def fetched(self, name: str) -> Iterator[Path]:
        with TemporaryDirectory(prefix="aws-pricing-", ignore_cleanup_errors=True) as folder:
            file = Path(folder, "fetched")
            with self._translate_errors():
                try:
                    self._blob(name).download_to_filename(file, retry=self._retry)
                except NotFound:
                    raise FileNotFoundError(f"{self.uri(name)} does not exist") from None
            yield file

    def names(self, folder: str = "") -> list[str]:
        return sorted(blob.name.removeprefix(self._prefix) for blob in self._blobs(folder))

    def write_times(self, folder: str) -> dict[str, datetime]:
        return {blob.name.removeprefix(self._prefix): blob.updated for blob in self._blobs(folder)}

    def delete(self, names: Iterable[str]) -> None:
        def delete_one(name: str) -> None:
            with self._translate_errors(), suppress(NotFound):
                self._blob(name).delete(retry=self._retry)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(delete_one, names))

    @contextmanager
    def workspace(self, folder: str) -> Iterator[Path]:
        self._blobs(folder)  # a missing bucket should fail now, not after the downloads
        _remove_dead_workspaces()
        with TemporaryDirectory(prefix=_WORKSPACE, ignore_cleanup_errors=True) as path, FileLock(Path(path, LOCK)):
            yield Path(path)

    def is_abandoned(self, folder: str) -> bool:
        return all(blob.updated < datetime.now(UTC) - ABANDONED_AFTER for blob in self._blobs(folder))

    def _blob(self, name: str) -> Any:
        return self._bucket.blob(self._prefix + name)

    def _blobs(self, folder: str) -> list[Any]:
        with self._translate_errors():
            prefix = f"{self._prefix}{folder}/" if folder else self._prefix
            return list(self._bucket.list_blobs(prefix=prefix, retry=self._retry))

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        name = f"gs://{self._bucket.name}"
        with gcp.translate_errors(name, "roles/storage.objectAdmin on the bucket"):
            try:
                yield
            except NotFound as error:
                raise PricingError(
                    f"bucket {name} does not exist; create it with `gcloud storage buckets create {name}`, "
                    "or correct GCS_STAGING_BUCKET"
                ) from error


def _remove_dead_workspaces() -> None:
    for lock in Path(gettempdir()).glob(f"{_WORKSPACE}*/{LOCK}"):
        # A folder that holds only its lock may belong to a run that is about to take it.
        with suppress(OSError):  # in use, or another user's
            if any(file != lock for file in lock.parent.iterdir()):
                with FileLock(lock, blocking=False):
                    shutil.rmtree(lock.parent)
