"""`search`."""

import csv
import io

import pytest

from aws_pricing_to_bq.prices.search import search
from tests.prices.catalog import document
from tests.support.offers import V1, term


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("GP3 storage", {}, ["GP3"]),
        ("general purpose", {"region": "us-east-1"}, ["GP3"]),
        ("m7g.large windows", {"limit": 1}, ["WINDOWS"]),
        ("ec2 provisioned", {}, ["GP3"]),
    ],
)
def test_every_word_must_match(shop, text, options, expected):
    assert [row["sku"] for row in search(shop.warehouse, text, **options)] == expected


@pytest.mark.parametrize(("text", "count"), [("100%", 1), ("g%3", 0), ("g_3", 0), ("it's", 0), ("volumetype", 0)])
def test_words_are_text_and_attribute_names_are_not_searched(local_shop, text, count):
    assert len(search(local_shop.warehouse, text, region="us-east-1").tuples) == count


@pytest.mark.parametrize("text", ["storage", "m7g", "s3 tier"])
def test_a_limit_keeps_the_best(local_shop, text):
    everything, best = (search(local_shop.warehouse, text, limit=limit) for limit in (100, 3))
    assert best.tuples == everything.tuples[:3]
    assert any("best 3" in note for note in best.notes) and not any("best" in note for note in everything.notes)


def test_products_without_a_price_hide_no_others(local, tree):
    unpriced = {sku: ({"usagetype": "Disk"}, {}) for sku in "ABC"}
    priced = {
        "D": ({"usagetype": "Disk-Hours"}, "1"),
        "E": ({"usagetype": "Other"}, term("E", "2", description="disk")),
    }
    tree.publish("Service", V1, {"us-east-1": document(unpriced), "us-west-2": document(priced)})
    local.load()
    assert [row["sku"] for row in search(local.warehouse, "disk", limit=2)] == ["D", "E"]


def test_capacity_reservations_come_last(local_shop):
    rows = list(search(local_shop.warehouse, "m7g.large", region="us-east-1", service="ec2"))
    assert rows[0]["sku"] == "LINUX" and {row["sku"] for row in rows[-2:]} == {"RESERVATION", "UNUSED"}


def test_aws_text_stays_text_in_csv(local_shop):
    (row,) = csv.DictReader(io.StringIO(local_shop.cli("search", "gp3", "--format", "csv").stdout))
    assert row["description"] == "'=1+1 provisioned, 100% SSD"


def test_nothing_found(local_shop):
    result = local_shop.cli("search", "boxusage")
    assert (result.exit_code, result.stdout) == (0, "") and "found by their type" in result.stderr
    assert local_shop.cli("search", " ").exit_code == 2
