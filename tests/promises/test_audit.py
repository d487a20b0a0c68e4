"""However a run ends, it ends soon, says why, and is recorded as it was."""

import re
import resource
import signal
import tempfile
from datetime import timedelta
from pathlib import Path

import psutil
import pytest

from aws_pricing_to_bq.bucket import gcs
from aws_pricing_to_bq.bucket.folder import FolderBucket
from tests.promises.checks import last_error, on_bigquery_if_thorough, statuses, thorough
from tests.support.offers import ROOT
from tests.support.relay import PUBLISH
from tests.support.server import Gate

GRACE_S = 10  # Cloud Run's, from SIGTERM to SIGKILL


def held_at(product, faults, key):
    """A load and its workers, once it waits for a reply that does not come."""
    faults[key].append(gate := Gate(lambda request: None))
    # A shell's background job would hand down an ignored SIGINT.
    process = product.start("load", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    gate.wait()
    return process, psutil.Process(process.pid).children()


def failed_with(process, text):
    errors = process.communicate(timeout=GRACE_S)[1]
    assert process.returncode == 1 and "Traceback" not in errors, errors
    assert re.match(f"load failed: .*{text}", errors.splitlines()[-1]), errors


@on_bigquery_if_thorough
def test_sigterm_ctrl_c_and_a_dead_worker(product, aws, server):
    ends = [
        ("/S3/current/", lambda job, _: job.send_signal(signal.SIGINT), "interrupted by Ctrl-C"),
        (aws.file("S3"), lambda job, _: job.terminate(), "interrupted by SIGTERM"),
        (aws.file("S3"), lambda _, workers: workers[0].kill(), "a worker process died .* out of memory"),
    ]
    for key, end, text in ends:
        process, workers = held_at(product, server.faults, key)
        end(process, workers)
        failed_with(process, text)
        assert workers and not any(worker.is_running() for worker in workers)
        assert re.search(text, last_error(product))
    assert statuses(product) == ["failed"] * 3 and product.prices() == {}


def test_sigterm_inside_duckdbs_transaction(local, aws):
    process = local.start("SIGTERM", "INSERT INTO rate_periods", "load", program=[ROOT / "tests/support/signalled.py"])
    process.wait()
    failed_with(process, "interrupted by")
    assert (statuses(local), local.prices()) == (["failed"], {})


def test_sigterm_cancels_the_job_and_ends_even_if_bigquery_is_silent(cloud, relay, aws):
    process, _ = held_at(cloud, relay.faults, PUBLISH)
    process.terminate()
    failed_with(process, "interrupted by SIGTERM")
    assert any(re.match(r"POST \S+/jobs/\w+/cancel", request) for request in relay.requests)
    assert (statuses(cloud), cloud.prices()) == (["failed"], {})

    process, _ = held_at(cloud, relay.faults, PUBLISH)
    relay.faults[""] += [Gate(lambda request: None)] * 20
    process.terminate()
    failed_with(process, "interrupted by SIGTERM")


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="only Linux can limit another process")
@on_bigquery_if_thorough
def test_full_disk_while_staging(product, aws, server):
    """A limit on the size of files stands in for it."""

    def fill_the_disk(request):
        for worker in psutil.Process(process.pid).children():
            worker.rlimit(resource.RLIMIT_FSIZE, (20, 20))
        request.serve()

    server.faults["/S3/current/"].append(fill_the_disk)
    process = product.start("load")
    process.wait()
    failed_with(process, "cannot write staging files in .*File too large")
    assert (statuses(product), product.prices()) == (["failed"], {})


def test_full_disk_under_the_duckdb_file(local, aws):
    local.load(on=1)
    old, _ = aws.prices, aws.publish()
    process = local.start("load", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)))
    process.wait()
    failed_with(process, "File too large")
    assert local.prices() == old
    local.load()
    assert local.prices() == aws.prices


@on_bigquery_if_thorough
def test_run_that_no_later_run_settles_reads_failed_after_a_day(product):
    product.cli("setup")
    rows = "('old', TIMESTAMP '2026-01-01', 'running'), ('new', CURRENT_TIMESTAMP(), 'running')"
    product.warehouse.execute([f"INSERT INTO pricing_runs (run_id, started_at, status) VALUES {rows}"])
    assert [run["status"] for run in product.json("runs")] == ["running", "failed"]


@on_bigquery_if_thorough
def test_failed_clean_up_fails_no_run_and_a_later_one_removes_only_staging(product, aws, monkeypatch, tmp_path):
    def refuse(*_):
        raise PermissionError("no deleting")

    bucket = product.warehouse.bucket
    others = sorted(["notes.txt", f"{'0' * 32}/notes.txt", f"mine/rates-{'0' * 32}.jsonl.gz"])
    for name in others:
        (tmp_path / "file").write_text("mine")
        bucket.put(tmp_path / "file", name)
    with monkeypatch.context() as patch:
        patch.setattr(type(bucket), "delete", refuse)
        assert product.load(on=1).status == "succeeded"
    left = bucket.names()
    assert len(left) > len(others)
    if not isinstance(bucket, FolderBucket):
        product.load(on=1)
        assert bucket.names() == left  # so young that their run may be alive
        monkeypatch.setattr(gcs, "ABANDONED_AFTER", timedelta(0))
    product.load(on=1)
    assert bucket.names() == others


@thorough
def test_local_files_of_a_killed_bigquery_run_are_removed_later(cloud, relay, aws, monkeypatch, tmp_path):
    temporary = Path(tempfile.mkdtemp(dir=tmp_path))
    cloud.variables["TMPDIR"] = str(temporary)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    process, _ = held_at(cloud, relay.faults, "POST /upload")
    with cloud.warehouse.bucket.workspace("another"):
        assert len(list(temporary.iterdir())) == 2
    process.kill()
    process.communicate()
    with cloud.warehouse.bucket.workspace("another") as own:
        assert list(temporary.iterdir()) == [own]
