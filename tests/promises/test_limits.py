"""Past a limit, a file fails quickly and by name, in bounded memory."""

import json
from itertools import chain, repeat

import pytest

from aws_pricing_to_bq.pricelist.problems import MAX_FILE_BYTES, MAX_INDEX_BYTES, MIB
from tests.promises.checks import on_bigquery_if_thorough
from tests.support.offers import V1, offer, savings_plan


def endless(start, filler, sent):
    """A reply with no end, which notes how much was taken."""

    def reply(request):
        request.send_response(200)
        request.end_headers()
        request.close_connection = True
        for part in chain([start], repeat(filler * (MIB // len(filler)), 1024)):
            request.wfile.write(part)
            sent.append(len(part))

    return reply


@on_bigquery_if_thorough
def test_each_limit_fails_its_own_file(product, tree, server):
    sent = []
    member = b'{"products": {"a": {"attributes": {"x": '
    replies = {
        "size": lambda request: request.reply(200, b" " * MIB, {"Content-Length": MAX_FILE_BYTES + 1}),
        "text": endless(member + b'"', b"x", sent),
        "list": endless(member + b"[", b"1,", sent),
        "key": endless(b'{"', b"x", sent),
        "nesting": endless(member, b"[", sent),
        "ignored": endless(b'{"disclaimer": ', b'{"a":', sent),
    }
    tree.publish("S3", V1, dict.fromkeys(replies) | {"good": offer({"a": "1"})})
    tree.publish("Index", V1, {})
    server.faults["/Index/current/"].append(endless(b"", b" ", sent))
    for region, reply in replies.items():
        server.faults[f"/{region}/index.json"].append(reply)
    too_large, too_deep = "one member is larger than the limit of 8 MiB", "nested deeper than the limit of 32 levels"
    process = product.start("load")
    errors = process.communicate()[1]
    assert dict(line.split(": ")[1:] for line in errors.splitlines() if line.startswith("not loaded")) == {
        "Index": "the file is larger than the limit of 32 MiB",
        "S3/size": "the file is larger than the limit of 16384 MiB",
        **dict.fromkeys(["S3/text", "S3/list", "S3/key"], too_large),
        **dict.fromkeys(["S3/nesting", "S3/ignored"], too_deep),
    }
    assert process.returncode == 3 and list(product.prices()) == [("S3", "good", "a.T")]
    assert sum(sent) < MAX_INDEX_BYTES + 150 * MIB  # of 6 GiB on offer; sockets buffer some
    assert product.value("SELECT peak_memory_mb FROM pricing_runs") < 600


@pytest.mark.parametrize("section", ["products", "terms"])
def test_member_just_below_the_limit_loads(local, tree, section):
    document, text = offer({"a": "1"}), "é" * (3 * MIB + MIB // 2)
    if section == "products":
        document["products"]["a"]["attributes"]["note"] = text
    else:
        document["terms"]["OnDemand"]["a"]["a.T"]["termAttributes"]["note"] = text
    plan = savings_plan({"a": "1"})
    plan["terms"]["savingsPlan"][0]["note"] = [text] * 2  # what is not kept counts value by value
    tree.publish_plan("Plan", V1, {"r": json.dumps(plan, ensure_ascii=False).encode()})
    tree.publish("S3", V1, {"r": document}, plan="Plan")
    assert local.load().rows == 2
    (row,) = local.query("SELECT attributes, term_attributes FROM aws_pricing WHERE service_code = 'S3'")
    assert row["attributes" if section == "products" else "term_attributes"]["note"] == text
