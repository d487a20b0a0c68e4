"""Which snapshot an answer comes from: `--as-of`, the archive, gaps and staleness."""

import json
from datetime import UTC, date, datetime

import pytest

from aws_pricing_to_bq.prices.instances import compare, price
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.prices.catalog import LINUX, PLAN, document, plans, reserved
from tests.support.history import backfill_on
from tests.support.offers import V1, V2, V3
from tests.support.product import day

QUESTIONS = {
    "price m7g.large --region us-east-1": "hourly",
    "compare m7g.large --region us-east-1": "effective_hourly",
    "quote --service ec2 --region us-east-1 --usage-type BoxUsage:m7g.large --quantity 1": "cost",
    "search m7g --region us-east-1": "price_per_unit",
}


def publish(tree, version, hourly, regions=("us-east-1",), **more):
    file = document({"LINUX": (LINUX, hourly)}, {"LINUX": reserved("LINUX", "A", "1yr", "No Upfront", "0.5")})
    tree.publish_plan(PLAN, version, {"us-east-1": plans({("Compute", 1, "No Upfront"): {"LINUX": f"0.{hourly}"}})})
    tree.publish("AmazonEC2", version, dict.fromkeys(regions, file) | more, plan=PLAN)


@pytest.fixture(scope="module", params=ENGINES)
def history(request, make_product, tmp_path_factory):
    """1 in January, from the archive. A gap in February. Then 3 and 4, recorded; Oregon comes with the 4."""
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    product = make_product(request.param, tree.folder)
    for version, hourly in ((V1, "1"), (V2, "2"), (V3, "3")):
        publish(tree, version, hourly)
    product.load(on=1)
    publish(tree, "20260310000000", "4", ["us-east-1", "us-west-2"])
    product.load(on=10)
    backfill_on(product, 10, until=date(2026, 1, 31))
    return product


def ask(product, question, as_of):
    result = product.cli(*question.split(), "--as-of", as_of, "--format", "json")
    return [row[QUESTIONS[question]] for row in json.loads(result.stdout)], result.stderr


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_archived_day(history, question):
    prices, notes = ask(history, question, "2026-01-31")
    assert prices == (["1", "0.1", "0.5"] if "compare" in question else ["1"])
    assert notes == "Prices for 2026-01-31 come from AWS's archive, which is about monthly, so dates are approximate.\n"


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_recorded_day(history, question):
    prices, notes = ask(history, question, "2026-03-02")
    assert prices == (["3", "0.3", "0.5"] if "compare" in question else ["3"])
    assert notes == "Prices from the snapshot of 2026-03-01.\n"


@pytest.mark.parametrize(
    ("as_of", "words"),
    [
        ("2025-12-31", "AmazonEC2 in us-east-1 begins on 2026-01-01"),
        ("2026-02-01", "has a gap from 2026-02-01 until it resumes on 2026-03-01"),
    ],
)
def test_a_day_without_data(history, as_of, words):
    for question in list(QUESTIONS)[: None if history.engine == "duckdb" else 1]:
        result = history.cli(*question.split(), "--as-of", as_of)
        assert (result.exit_code, result.stdout) == (1, "") and words in result.stderr


def test_only_an_archive_says_to_load(local, tree):
    publish(tree, V1, "1")
    publish(tree, V2, "2")
    backfill_on(local, 1)
    assert "has only past prices" in local.cli("price", "m7g.large").stderr
    assert [row["hourly"] for row in price(local.warehouse, "m7g.large", as_of="2026-01-05")] == [1]


def test_coverage_is_by_file(history):
    answer = price(history.warehouse, "m7g.large", as_of=day(9))
    assert [row["region_code"] for row in answer] == ["us-east-1"]
    assert answer.notes == [
        "Prices from the snapshot of 2026-03-01.",
        "They are stale: last checked 8 days before 2026-03-09.",
        "Some prices are missing for 2026-03-09: the data of AmazonEC2 in us-west-2 begins on 2026-03-10.",
    ]


def test_an_old_snapshot_is_called_stale(history):
    answer, age = price(history.warehouse, "m7g.large"), (datetime.now(UTC).date() - day(10)).days
    assert [row["hourly"] for row in answer] == [4, 4]
    assert answer.notes[1] == f"They are stale: last checked {age:,} days ago; run `aws-pricing-to-bq load`."


def test_a_filtered_run_freshens_only_its_files(local, tree):
    publish(tree, V1, "1", ["us-east-1", "us-west-2"])
    local.load(on=1)
    local.load(regions="us-east-1")
    assert len(price(local.warehouse, "m7g.large", region="us-east-1").notes) == 1
    assert "Those of AmazonEC2 in us-west-2 are stale" in price(local.warehouse, "m7g.large").notes[1]


def test_a_file_that_failed_is_named(local, tree):
    publish(tree, V1, "1", ["us-east-1", "us-west-2"])
    local.load(on=1)
    publish(tree, V2, "2", **{"us-west-2": b"{"})
    local.load(on=2)
    assert price(local.warehouse, "m7g.large", as_of=day(2)).notes == [
        "Prices from the snapshots of 2026-03-01 to 2026-03-02.",
        "The last run could not read AmazonEC2 in us-west-2, so those prices may be stale.",
    ]


def test_a_retired_file_is_missed_only_when_asked_for(local, tree):
    publish(tree, V1, "1", ["us-east-1", "us-west-2"])
    local.load(on=1)
    publish(tree, V2, "2")
    local.load()
    assert len(price(local.warehouse, "m7g.large").notes) == 1
    assert "AmazonEC2 in us-west-2 ends on" in local.cli("price", "m7g.large", "--region", "us-west-2").stderr


def test_compare_says_what_the_options_left_out(local, tree):
    publish(tree, V1, "1")
    local.variables |= {"AWS_INCLUDE_RESERVED": "false", "AWS_INCLUDE_SAVINGS_PLANS": "false"}
    local.load()
    answer = compare(local.warehouse, "m7g.large", region="us-east-1")
    assert len(answer.tuples) == 1
    assert "AWS_INCLUDE_RESERVED" in answer.notes[1] and "No Savings Plans" in answer.notes[2]


def test_an_empty_warehouse_says_to_load(product):
    def all_say_so():
        results = [product.cli(*question.split()) for question in QUESTIONS]
        return all(result.exit_code == 1 and "aws-pricing-to-bq load" in result.stderr for result in results)

    assert all_say_so()
    if product.engine == "duckdb":
        product.cli("setup")
        assert all_say_so()
