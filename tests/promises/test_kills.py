"""Real processes are killed at each step of a load. Readers see a whole snapshot, and the next run mends the rest."""

import signal
import time
from itertools import count

import psutil
import pytest

from tests.promises.checks import THOROUGH, on_bigquery_if_thorough, statuses, thorough, today
from tests.support.offers import ROOT
from tests.support.relay import PUBLISH, SWAP, Call

SIGNALLED = ROOT / "tests/support/signalled.py"
STORED = {
    "offer_file_periods": "version, opened_because, closed_because",
    "product_periods": "sku",
    "rate_periods": "rate_code, price_per_unit",
}


def stored(product):
    return [
        sorted(product.tuples(f"SELECT service_code, valid_from, valid_to, {columns} FROM {table}"), key=str)
        for table, columns in STORED.items()
    ]


def kill_at(product, faults, key, *arguments, first=lambda request: None):
    """Runs a load, and kills it at the first request that the key matches. Returns its workers."""
    workers = []

    def kill(request):
        first(request)
        workers.extend(psutil.Process(process.pid).children())
        process.kill()
        request.close_connection = True

    faults[key].append(kill)
    process = product.start("load", *arguments)
    assert process.communicate() and process.returncode == -signal.SIGKILL, key
    return workers


def ends_like_one_clean_run(product, aws, first_edition, **options):
    product.load(**options)
    assert product.prices() == product.prices(on=today()) == aws.prices
    assert product.prices(on=1) == first_edition[0]
    assert "running" not in statuses(product)
    clean = first_edition[1]
    clean.load(on=today())
    assert stored(product) == stored(clean)


@pytest.fixture
def first_edition(aws, make_product, server):
    """Its prices, and a warehouse with them that no kill touches."""
    clean = make_product("duckdb", server.url)
    clean.load(on=1)
    return aws.prices, clean


def test_killed_inside_each_call_that_writes_to_duckdb(local, aws, first_edition):
    local.load(on=1)
    old, new, outcomes = aws.prices, aws.publish(), set()
    for call in count(step=1 if THOROUGH else 4):
        process = local.start("SIGKILL", call, "load", program=[SIGNALLED])
        errors = process.communicate()[1]
        if process.returncode == 0:
            break
        assert process.returncode == -signal.SIGKILL, errors
        seen = local.prices()
        assert seen in (old, new) and local.prices(on=1) == first_edition[0]
        outcomes.add(seen == new)
        if seen == new or call % 12 == 4:
            ends_like_one_clean_run(local, aws, first_edition, force=call % 3 == 1)
            old, new = new, aws.publish()
    assert call > 15 and outcomes == {False, True}
    assert local.warehouse.bucket.names() == []


def test_first_load_killed_while_duckdb_is_set_up(local, aws):
    for call in ("close", "CREATE OR REPLACE VIEW", "INSERT INTO pricing_format", "INSERT INTO rate_periods"):
        process = local.start("SIGKILL", call, "load", program=[SIGNALLED])
        assert process.communicate() and process.returncode == -signal.SIGKILL, call
    assert local.load().changed == 2
    assert local.prices() == aws.prices


def test_killed_between_the_transaction_and_the_swap(cloud, relay, aws):
    kill_at(cloud, relay.faults, PUBLISH, first=Call.carry_out)
    assert (cloud.prices(), cloud.prices(on=today())) == ({}, aws.prices)
    assert cloud.load().changed == 0  # and yet it must bring the live table up to date
    assert cloud.prices() == aws.prices


@thorough
def test_killed_at_each_kind_of_write_to_google(cloud, relay, aws, first_edition):
    """Google carries out the request, and the process never hears of it."""
    kill_at(cloud, relay.faults, r"POST \S+/tables\S* .*rate_periods", first=Call.carry_out)
    cloud.load(on=1)
    old, new = aws.prices, aws.publish()
    for step in (r".*INSERT INTO \S+pricing_runs", "POST /upload", r"POST \S+/tables", r".*sourceUris"):
        kill_at(cloud, relay.faults, step, first=Call.carry_out)
        assert (cloud.prices(), cloud.prices(on=today())) == (old, {})
    for step, is_live in ((PUBLISH, False), (SWAP, True), (r".*UPDATE \S+pricing_runs", True)):
        kill_at(cloud, relay.faults, step, *["--force"] * (step == SWAP), first=Call.carry_out)
        assert (cloud.prices(), cloud.prices(on=today())) == (new if is_live else old, new)
        old, new = new, aws.publish()
    ends_like_one_clean_run(cloud, aws, first_edition)


@on_bigquery_if_thorough
def test_forced_run_killed_in_discovery_and_mid_download_loses_nothing_and_leaves_no_worker(product, aws, server):
    product.load(on=1)
    for key, first in (("/S3/current/", lambda request: None), (aws.file("S3"), lambda request: request.serve(100))):
        workers = kill_at(product, server.faults, key, "--force", first=first)
        assert workers and product.prices() == aws.prices
        deadline = time.monotonic() + 30
        while any(map(is_alive, workers)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert product.load(on=today() + 1).changed == 0
    assert product.prices() == product.prices(on=today() + 1) == aws.prices
    assert statuses(product) == ["succeeded", "failed", "failed", "succeeded"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
