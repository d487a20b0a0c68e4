"""Runs at once, jobs that outlive their run, and statements sent twice."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.warehouse.duckdb import engine as duckdb
from tests.promises.checks import failure_line, on_bigquery_if_thorough, statuses, thorough
from tests.support.relay import PUBLISH, SWAP, Call
from tests.support.server import Gate


def overtaken(product, gate, meanwhile, on):
    """The outcome of a load that is held at the gate while something else happens."""
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(product.load, on=on)
        try:
            gate.wait()
            meanwhile()
        finally:
            gate.open()
        return slow.result()


@on_bigquery_if_thorough
def test_first_loads_in_two_processes_at_once(product, aws, server):
    if product.engine == "bigquery":
        product.cli("setup")  # the emulator cannot create one table twice at once
    gates = [Gate(), Gate()]
    server.faults[aws.file("S3")] += gates
    processes = [product.start("load") for _ in gates]
    for gate in gates:
        gate.wait()
    for gate in gates:
        gate.open()
    for process in processes:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    assert product.prices() == aws.prices
    assert statuses(product) == ["succeeded"] * 2
    tables = ("pricing_format", "aws_pricing_versions", "rate_periods")
    assert [product.value(f"SELECT COUNT(*) FROM {table}") for table in tables] == [1, 2, 4]


@on_bigquery_if_thorough
def test_slow_run_puts_no_older_price_over_a_newer_one_nor_over_a_later_day(product, aws, server):
    server.faults[aws.file("S3")].append(gate := Gate())
    overtaken(product, gate, lambda: (aws.publish(), product.load(on=1, services="S3")), on=1)
    first_day = aws.prices
    assert product.prices() == product.prices(on=1) == first_day

    aws.publish("S3")
    server.faults[aws.file("S3")].append(gate := Gate())
    with pytest.raises(PricingError, match="this run is for 2026-03-01, and 2026-03-02 is published already"):
        overtaken(product, gate, lambda: (aws.publish("S3"), product.load(on=2)), on=1)
    assert (product.prices(), product.prices(on=2), product.prices(on=1)) == (aws.prices, aws.prices, first_day)
    assert statuses(product) == ["succeeded", "succeeded", "failed", "succeeded"]


@on_bigquery_if_thorough
def test_every_transaction_may_be_sent_twice(product, aws, monkeypatch):
    engine = type(product.warehouse)
    execute = engine.execute
    monkeypatch.setattr(engine, "execute", lambda *arguments: [execute(*arguments) for _ in range(2)])
    assert product.load(on=1).changed == 2
    assert product.prices() == product.prices(on=1) == aws.prices
    assert statuses(product) == ["succeeded"]


def test_lost_replies_and_a_held_lock_are_harmless(cloud, relay, aws):
    locked = "Transaction is aborted due to concurrent update against table test-proj:prices.pricing_format."
    relay.faults[PUBLISH] += [lambda call: call.refuse(400, "invalidQuery", locked), Call.lose_the_reply]
    for step in (".*sourceUris", r".*INSERT INTO \S+pricing_runs", SWAP):
        relay.faults[step].append(Call.lose_the_reply)
    relay.faults["POST /upload"] += [lambda call: call.refuse(503, "backendError", "busy"), Call.lose_the_reply]

    def done_but_reported_failed(call):
        call.carry_out()
        call.refuse(400, "jobInternalError", "an internal error occurred")

    relay.faults[".*sourceUris.*rates-|.*sourceUris.*products-"] += [done_but_reported_failed]
    assert cloud.load(on=1).changed == 2
    assert not any(relay.faults.values())
    assert cloud.prices() == cloud.prices(on=1) == aws.prices
    assert statuses(cloud) == ["succeeded"]
    # A transaction on pricing_runs would abort when two runs end together; lone DML waits its turn.
    assert not any("pricing_runs" in request and "BEGIN TRANSACTION" in request for request in relay.requests)


@pytest.mark.parametrize("step", [pytest.param(PUBLISH, marks=thorough), SWAP], ids=["publish", "swap"])
def test_job_that_lands_after_a_newer_run(cloud, relay, aws, step):
    relay.faults[step].append(gate := Gate(Call.relay))
    overtaken(cloud, gate, lambda: (aws.publish(), cloud.load(on=1)), on=1)
    assert cloud.prices() == cloud.prices(on=1) == aws.prices


def test_duckdb_answers_during_a_download(local, aws, server):
    local.load(on=1)
    old, _ = aws.prices, aws.publish()
    server.faults[aws.file("S3")].append(gate := Gate())
    process = local.start("load")
    gate.wait()
    seen = local.prices(), [run["status"] for run in local.json("runs")]
    gate.open()
    process.communicate()
    assert seen == (old, ["running", "succeeded"])
    assert local.prices() == aws.prices


def test_duckdb_reader_waits_for_a_writer_and_then_names_it(local, aws, monkeypatch):
    local.load()
    script = "import duckdb, sys, time; held = duckdb.connect(sys.argv[1]); print(flush=True); input(); time.sleep(2)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, local.variables["DUCKDB_PATH"]], **pipes) as writer:
        writer.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr(duckdb, "WAIT_S", 0.1)
            assert f"in use by another process (PID {writer.pid}); close that program" in failure_line(
                local.cli("runs")
            )
        writer.stdin.write(b"\n")
        writer.stdin.flush()
        result = local.cli("query", "SELECT COUNT(*) AS n FROM aws_pricing", "--format", "csv")
    assert result.stdout.split() == ["n", "4"] and "waiting up to 30 s" in result.stderr
