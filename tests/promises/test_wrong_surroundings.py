"""A wrong clock, an old mirror, the other price list, a closed pipe and a busy file lose nothing and hide nothing."""

import csv
import io
import json
import os
import shutil
import ssl
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta
from email.utils import formatdate
from pathlib import Path

import pytest

import aws_pricing_to_bq as pricing
from aws_pricing_to_bq.bucket.gcs import GcsBucket
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.warehouse.duckdb import engine as duckdb
from tests.costs.reports import line, load, write
from tests.promises.checks import failure_line, statuses, today
from tests.support.certificates import self_signed
from tests.support.offers import V1, V2, offer
from tests.support.server import Server, running

FAR_FUTURE = datetime(2037, 1, 1, tzinfo=UTC)


def dated(days_ago, age_days=0):
    def reply(request):
        request.date_time_string = lambda: formatdate(time.time() - days_ago * 86_400, usegmt=True)
        request.reply(200, request.file().read_bytes(), {"Age": age_days * 86_400})

    return reply


def test_a_clock_far_from_the_servers_publishes_nothing(product, aws, server):
    with pytest.raises(PricingError, match="clock says 2037-01-01"):
        pricing.load(product.settings, now=FAR_FUTURE)
    for command in (["load"], ["backfill", "--since", "2026-01-01"]):
        for days_ago in (2, -2):
            server.faults["aws/index.json"].append(dated(days_ago))
            assert "and the price server's" in failure_line(product.cli(*command))
    assert product.prices() == {}
    server.faults["aws/index.json"] += [dated(5, age_days=5), dated(2)]
    assert product.cli("load").exit_code == product.cli("load", "--force").exit_code == 0
    assert [run["status"] for run in product.json("runs")] == ["succeeded"] * 2 + ["failed"] * 3


@pytest.mark.parametrize("has_server", [True, False])
def test_a_day_in_the_future_is_never_recent_and_can_be_taken_back(product, aws, tree, has_server):
    if not has_server:
        product.variables["AWS_PRICING_BASE_URL"] = str(tree.folder)
    product.load(on=1)
    first, _ = aws.prices, aws.publish()
    pricing.load(product.settings, now=FAR_FUTURE, force=True)
    assert product.cli("runs", "--max-age", "26h").exit_code == 1
    assert "`load --force` moves those days to today" in failure_line(product.cli("load"))
    aws.publish("S3")
    assert product.cli("load", "--force", "--service-filter", "S3").exit_code == 0
    assert product.prices() == product.prices(on=today()) == aws.prices and product.prices(on=1) == first
    assert product.value("SELECT COUNT(*) FROM aws_pricing_history WHERE ingestion_date > CURRENT_DATE()") == 0
    moves = {(c["change_date"], c["old_price"], c["new_price"]) for c in product.json("changes", "--type", "repriced")}
    assert moves == {(str(datetime.now(UTC).date()), "1", new) for new in "23"}
    assert product.cli("load").exit_code == product.cli("runs", "--max-age", "26h").exit_code == 0


@pytest.mark.parametrize("has_server", [True, False])
def test_force_with_a_clock_that_is_behind_merges_no_real_days(local, aws, tree, has_server):
    if not has_server:
        local.variables["AWS_PRICING_BASE_URL"] = str(tree.folder)
    local.load(on=200)
    with pytest.raises(PricingError, match=r"is published already$"):
        local.load(on=1, force=True)


def test_a_short_leap_that_a_folder_cannot_confirm_says_what_to_do(local, aws, tree, server):
    local.variables["AWS_PRICING_BASE_URL"] = str(tree.folder)
    pricing.load(local.settings, now=datetime.now(UTC) + timedelta(days=20))
    assert "`load --force` once with AWS_PRICING_BASE_URL at an HTTP" in failure_line(local.cli("load", "--force"))
    local.variables["AWS_PRICING_BASE_URL"] = server.url
    assert local.cli("load", "--force").exit_code == 0
    local.variables["AWS_PRICING_BASE_URL"] = str(tree.folder)
    assert local.cli("load").exit_code == 0 and local.prices(on=today()) == aws.prices


def test_an_older_mirror_changes_no_price_without_force(product, tree, tmp_path):
    old = PriceTree(tmp_path / "old")
    old.publish("EC2", V1, {"north": offer({"a": "9"}), "closed": offer({"a": "9"})})
    tree.publish("EC2", V2, {"north": offer({"a": "1"}), "opened": offer({"a": "1"})})
    tree.publish("New", V2, {"north": offer({"a": "1"})})
    product.load(on=1)
    newer = product.prices()
    product.variables["AWS_PRICING_BASE_URL"] = str(old.folder)
    result = product.cli("load")
    assert result.exit_code == 3 and f"EC2/north: version {V1} is older than the {V2}" in result.stderr
    assert (product.prices(), product.json("changes"), statuses(product)[-1]) == (newer, [], "partial")
    assert product.cli("load", "--force").exit_code == 0
    assert set(product.prices().values()) == {9}


def test_the_other_price_list_is_refused(product, aws, tree, tmp_path):
    china = shutil.copytree(tree.folder / "offers/v1.0/aws", tmp_path / "china/offers/v1.0/cn")
    for index in china.rglob("*.json"):
        index.write_text(index.read_text().replace("/v1.0/aws/", "/v1.0/cn/"))
    product.variables["AWS_PRICING_BASE_URL"] = str(tmp_path / "china")
    product.load(on=1)
    product.variables["AWS_PRICING_BASE_URL"] = str(tree.folder)
    for command in (["load", "--force", "--allow-shrink"], ["backfill", "--since", "2026-01-01"]):
        assert "the warehouse holds the price list of AWS China" in failure_line(product.cli(*command))
    assert product.value("SELECT COUNTIF(source_url LIKE '%/cn/%') FROM aws_pricing") == 4


@pytest.mark.parametrize("is_buffered", [True, False])
def test_a_closed_pipe_changes_neither_the_work_nor_the_exit_code(local, aws, tmp_path, is_buffered):
    def exit_code(*arguments):
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing) as pipe:
            return local.start(*arguments, stdout=pipe, stderr=pipe).wait(60)

    local.variables["PYTHONUNBUFFERED"] = "" if is_buffered else "1"
    assert (exit_code("load"), local.prices(), statuses(local)) == (0, aws.prices, ["succeeded"])
    load(local, write(tmp_path / "bill.csv", [line()]))
    (tmp_path / "sync.toml").write_text('[[integrations]]\nname = "a"\nquery = "SELECT * FROM absent"')
    assert exit_code("runs", "--max-age", "0s") == exit_code("cur", "check", "--invoice", "99") == 1
    assert exit_code("pg-sync", tmp_path / "sync.toml", "--no-import") == 1
    endless = "SELECT * FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS a, UNNEST(GENERATE_ARRAY(1, 100000)) AS b"
    assert exit_code("query", endless, "--format", "csv") == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["query", "SELECT 1"], "cannot write the output: No space left on device"),
        (["query", "SELECT REPEAT('x', 99999)"], "cannot write the output: No space left on device"),
        (["runs", "--max-age", "0s"], "no run has succeeded yet"),
    ],
)
def test_output_to_a_full_disk_fails_in_one_line(local, command, reason):
    local.cli("setup")
    local.variables["PYTHONUNBUFFERED"] = ""
    with Path("/dev/full").open("w") as full:
        process = local.start(*command, stdout=full)
    assert (process.communicate()[1], process.returncode) == (f"{command[0]} failed: {reason}\n", 1)


def test_a_warehouse_is_created_without_hard_links(local, aws, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError("no hard links here")

    monkeypatch.setattr(os, "link", refuse)
    local.load()
    assert local.prices() == aws.prices and not Path(f"{local.warehouse}.lock").exists()


def test_a_certificate_that_is_not_trusted_names_its_cure(local, aws, tree, tmp_path):
    certificate, key = self_signed("proxy")
    (tmp_path / "proxy.pem").write_bytes(certificate + key)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Server(tree.folder)
    context.load_cert_chain(tmp_path / "proxy.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http", "https")
    local.variables |= {"AWS_PRICING_BASE_URL": url, "AWS_MAX_RETRIES": "1"}
    with running(server):
        assert "set REQUESTS_CA_BUNDLE" in failure_line(local.cli("load"))
        with pytest.raises(PricingError, match="set REQUESTS_CA_BUNDLE"):
            GcsBucket("bucket", "", project="p", emulator_host=url).names()
        (tmp_path / ".env").write_text("REQUESTS_CA_BUNDLE=proxy.pem")
        process = local.start("load", cwd=tmp_path)
        assert process.communicate()[0].startswith("run_id=")


def test_names_may_come_from_an_iterator(local, aws):
    assert local.load(services=iter(["S3"]), regions=iter(["us-east-1"])).changed == 1
    assert pricing.backfill(date(2026, 1, 1), None, local.settings, services=(name for name in ["S3"])).spans
    assert {key[0] for key in local.prices()} == {"S3"}
    with pytest.raises(PricingError, match="unknown region 'nowhere'"):
        pricing.price(local.warehouse, region=iter(["nowhere"]), min_vcpu=1)


def test_control_characters_split_no_row_and_reach_no_terminal(local):
    local.cli("setup")
    sql = r"SELECT 'a\r=1+1' AS split, '\r=1' AS hidden, ' =1' AS spaced, 'x\x1b]0;title\x07\u009b' AS `escape`"
    outputs = [local.start("query", sql, "--format", style, text=False).communicate()[0] for style in ("csv", "json")]
    (_, row) = csv.reader(io.StringIO(outputs[0].decode(), newline=""))
    assert row == ["a\r=1+1", "'\r=1", "' =1", r"x\x1b]0;title\x07\x9b"]
    assert outputs[1].isascii() and json.loads(outputs[1])[0]["escape"] == "x\x1b]0;title\x07\u009b"


def test_a_load_outwaits_another_writer_and_else_is_recorded_later(local, aws, monkeypatch):
    local.load(on=1)
    script = "import duckdb, sys, time; held = duckdb.connect(sys.argv[1]); print(flush=True); input(); time.sleep(2)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    monkeypatch.setattr(duckdb, "WAIT_S", 0.1)
    with subprocess.Popen([sys.executable, "-c", script, local.variables["DUCKDB_PATH"]], **pipes) as writer:
        writer.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr(duckdb, "WRITER_WAIT_S", 0.1)
            assert "in use by another process" in failure_line(local.cli("load"))
        writer.stdin.write(b"\n")
        writer.stdin.flush()
        assert local.cli("load").exit_code == 0
    assert statuses(local) == ["succeeded", "failed", "succeeded"] and local.warehouse.bucket.names() == []
    since = datetime.now(UTC) - timedelta(hours=1)
    assert "in use" in local.value("SELECT MAX(error) FROM pricing_runs WHERE started_at > @since", since=since)
