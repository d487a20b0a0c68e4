"""A server that misbehaves, and files that are wrong. What can be had is published, and the rest stays as it was."""

import json
import socket
import struct
import time

import pytest

from aws_pricing_to_bq.pricelist import source
from tests.promises.checks import failure_line, last_error, on_bigquery_if_thorough, statuses
from tests.support.offers import V1, V2, V3, offer, term
from tests.support.server import serving_folder

HTML = b"<!DOCTYPE html><html><body>Please log in</body></html>"


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.close_connection = True
    socket.socket(fileno=request.connection.detach()).close()


def stall(request):
    time.sleep(3)
    request.close_connection = True


def with_length(change):
    def reply(request):
        body = request.file().read_bytes()
        request.reply(200, body, {"Content-Length": len(body) + change})
        request.close_connection = True

    return reply


FAULTS = {
    "429": lambda request: request.reply(429, headers={"Retry-After": "86400"}),
    "500": lambda request: request.reply(500),
    "503": lambda request: request.reply(503, headers={"Retry-After": "soon"}),
    "reset": reset,
    "stall": stall,
    "stall-in-body": lambda request: (request.serve(20), stall(request)),
    "cut": lambda request: request.serve(20),
    "html": lambda request: request.reply(200, HTML),
    "empty": lambda request: request.reply(200),
    "stops-early": lambda request: request.reply(200, request.file().read_bytes()[:-1]),
    "too-short": with_length(-30),
    "too-long": with_length(30),
    "false-gzip": lambda request: request.reply(200, HTML, {"Content-Encoding": "gzip"}),
}


def publish_each(tree, version, price):
    for name in FAULTS:
        tree.publish(name, version, {"r": offer({"a": price})})


@on_bigquery_if_thorough
def test_each_fault_is_retried_and_one_that_lasts_keeps_the_earlier_prices(product, tree, server):
    product.variables |= {"AWS_REQUEST_TIMEOUT_S": "1.5", "AWS_MAX_WORKERS": "20", "AWS_DISCOVER_WORKERS": "20"}
    faults = FAULTS | {"429": lambda request: request.reply(429, headers={"Retry-After": "1"})}
    publish_each(tree, V1, "1")
    for name, fault in faults.items():
        server.faults[f"/{name}/current/"].append(fault)
        server.faults[f"/{name}/{V1}/r/"].append(fault)
    assert product.load(on=1).failures == {}
    assert not any(server.faults.values())
    old = product.prices()
    assert old == {(name, "r", "a.T"): 1 for name in FAULTS}

    publish_each(tree, V2, "2")
    tree.publish("good", V2, {"r": offer({"a": "2"})})
    tree.publish("500", V2, {"r": offer({"a": "2"}), "new": offer({"a": "2"})})
    for name, fault in faults.items():
        server.faults[f"/{name}/current/" if name in ("500", "html") else f"/{name}/{V2}/r/"] += [fault] * 2
    result = product.cli("load")
    assert (result.exit_code, statuses(product)) == (3, ["succeeded", "partial"])
    assert product.prices() == old | {("good", "r", "a.T"): 2}
    recorded = last_error(product)
    for name in FAULTS:
        named = name if name in ("500", "html") else f"{name}/r"
        assert f"not loaded: {named}: " in result.stderr and f"{named}: " in recorded

    server.requests.clear()
    assert product.load().status == "succeeded"
    assert sorted(path.split("/")[4] for path in server.offer_requests()) == sorted([*FAULTS, "500"])
    assert set(product.prices().values()) == {2}


def test_retry_after_is_obeyed_up_to_a_cap(local, aws, server, monkeypatch):
    monkeypatch.setattr(source, "MAX_RETRY_AFTER_S", 1)
    times = []
    server.faults["/aws/index.json"] += [
        lambda request: (times.append(time.monotonic()), FAULTS["429"](request)),
        lambda request: (times.append(time.monotonic()), request.serve()),
    ]
    assert local.load().changed == 2
    assert 1 <= times[1] - times[0] < 60


def test_big_download_resumes_and_a_file_that_starts_again_doubles_no_row(product, tree, server):
    def ignore_the_range(request):
        del request.headers["Range"]
        request.serve()

    product.variables["AWS_MAX_RETRIES"] = "4"
    tree.publish("EC2", V1, dict.fromkeys(["resumed", "restarted"], offer({f"s{n}": str(n) for n in range(1500)})))
    server.faults["/resumed/"] += [lambda request: request.serve(300_000)] * 2
    server.faults["/restarted/"] += [lambda request: request.serve(700_000), ignore_the_range]
    assert product.load().failures == {}
    starts = [int((asked or "bytes=0-")[6:-1]) for path, asked in server.requests if "/resumed/" in path]
    assert len(starts) == 3 and 0 == starts[0] < starts[1] <= 300_000 < starts[2]
    assert product.prices() == {("EC2", r, f"s{n}.T"): n for r in ("resumed", "restarted") for n in range(1500)}


def test_urls_that_leave_the_base_are_refused(make_product, tree, server, tmp_path):
    tree.publish("S3", V1, {"good": offer({"a": "1"}), "redirected": offer({"a": "1"})})
    tree.write("/v/r/index.json", offer({"a": "666"}))
    (tree.folder.parent / "v").symlink_to(tree.folder / "v")
    with serving_folder(tree.folder) as other, serving_folder(tmp_path) as parent:
        host = other.url.removeprefix("http://")
        starts = [other.url, f"//{host}", f"@{host}", "/..", "/%2e%2e", "/offers/../..", "..", f"file://{tmp_path}"]
        urls = {f"r{number}": f"{start}/v/r/index.json" for number, start in enumerate(starts)}
        urls |= {region: f"/offers/v1.0/aws/S3/{V1}/{region}/index.json" for region in ("good", "redirected")}
        regions = {region: {"currentVersionUrl": url} for region, url in urls.items()}
        tree.write("/offers/v1.0/aws/S3/current/region_index.json", {"regions": regions})
        parent.faults["/redirected/"].append(lambda request: request.reply(302, headers={"Location": urls["r0"]}))
        for base, loaded in ((f"{parent.url}/prices", {"good"}), (tree.folder, {"good", "redirected"})):
            product = make_product("duckdb", base)
            failures = product.load().failures
            assert {key[1] for key in product.prices()} == loaded
            assert len(failures) == len(urls) - len(loaded) and all("refused" in each for each in failures.values())
        assert other.requests == [] and all(path.startswith("/prices/offers/") for path, _ in parent.requests)


def test_bad_values_fail_their_own_file_and_odd_text_stays_text(product, tree):
    def changed(**dimension):
        return offer({}) | {"terms": {"OnDemand": {"a": term("a", dimension.pop("price", "1"), **dimension)}}}

    def with_attribute(raw):
        return json.dumps(offer({"a": "1"})).replace('"a.large"', raw).encode()

    def flat_rate(raw):
        plan = {"sku": "a", "subscriptionPrice": {"pricePerUnit": {"USD": "1"}}, "features": "X"}
        return json.dumps({"terms": {"FlatRate": {"plans": [plan]}}}).replace('"X"', raw).encode()

    twice = offer({"a": "1", "b": "2"})
    twice["terms"]["OnDemand"]["b"] = term("a", "2")
    bad = {
        **{
            f"price{n}": changed(price=p) for n, p in enumerate(["N/A", "", "NaN", "1e30", "1,5", None, True, "\u0661"])
        },
        "range": changed(beginRange="many"),
        "date": changed(effective="2026-02-30T00:00:00Z"),
        "published": offer({"a": "1"}) | {"publicationDate": "yesterday"},
        "unit": changed(unit=["Hrs"]),
        "infinite": with_attribute("1e999"),
        "digits": with_attribute(f"[1, {'9' * 5000}, 2]"),
        "infinite-feature": flat_rate("1e999"),
        "latin-1": with_attribute('"X"').replace(b"X", b"\xe9"),
        "twice": twice,
        "no-offer": {"message": "Forbidden"},
        "list": [],
        "missing": None,
    }
    text = "'); DROP TABLE rate_periods; -- \"`${files}` @day \\ \u2028 😀"
    tree.publish("S3", V1, bad | {"odd": changed(description=text + "\x00"), "feature": flat_rate("[0.1, 1e3]")})
    entry = {"currentRegionIndexUrl": "/odd.json"}
    master = json.loads((tree.folder / "offers/v1.0/aws/index.json").read_text())
    tree.write("/offers/v1.0/aws/index.json", {"offers": master["offers"] | {text: entry}})
    tree.write("/odd.json", {"regions": {"../../x": {"currentVersionUrl": f"/offers/v1.0/aws/S3/{V1}/odd/index.json"}}})
    failures = product.load().failures
    assert sorted(failures) == sorted(f"S3/{region}" for region in bad)
    assert [reason for reason in failures.values() if "Error:" in reason] == []
    assert {key[:2] for key in product.prices()} == {("S3", "odd"), ("S3", "feature"), (text, "../../x")}
    assert product.value("SELECT description FROM aws_pricing WHERE region_code = 'odd'") == text + "\x00"
    assert product.load().skipped == 3


@on_bigquery_if_thorough
def test_terms_of_unknown_shape_are_reported_once_per_version(product, tree):
    document = offer({"a": "1"})
    document["terms"]["Auction"] = {"bids": [1, 2]}
    for version in (V1, V3):
        tree.publish("S3", version, {"r": document})
        result = product.cli("load")
        assert result.exit_code == 3 and "S3/r: terms of unknown shape left out: Auction" in result.stderr
        assert product.value("SELECT version FROM aws_pricing_versions") == version
        assert product.cli("load").exit_code == 0
    assert product.prices() == {("S3", "r", "a.T"): 1}


@pytest.mark.parametrize("fault", ["500", "html"])
def test_master_index_that_fails_fails_the_run(local, aws, server, fault):
    server.faults["/aws/index.json"] += [FAULTS[fault]] * 2
    assert "/offers/v1.0/aws/index.json" in failure_line(local.cli("load"))
    assert statuses(local) == ["failed"]


def test_region_filter_does_not_hide_a_failed_index(local, aws, server):
    server.faults["/S3/current/"] += [FAULTS["500"]] * 2
    assert list(local.load(services="S3", regions="us-east-1").failures) == ["S3"]


def test_sku_that_is_listed_twice_with_two_prices_fails_its_file(local, tree):
    tree.publish("S3", V1, {"r": json.dumps(offer({"a": "1", "b": "2"})).replace('"b', '"a').encode()})
    assert "appears twice" in local.load().failures.get("S3/r", "")
