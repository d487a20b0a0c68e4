"""What counts as a change, on both warehouses."""

import csv
from decimal import Decimal

import pytest

from aws_pricing_to_bq.prices import changes
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.history import backfill_on, report
from tests.support.offers import V1, V2, V3, offer, public_data, savings_plan, term
from tests.support.product import day

FEED = "SELECT change_date, change_type, rate_code, old_price, new_price, percent FROM aws_pricing_changes"


def feed(product, service):
    return sorted(product.tuples(f"{FEED} WHERE service_code = @service", service=service))


def with_terms(effective="2026-01-01T00:00:00Z", **rates):
    """Each keyword is a SKU: its price, then what else its rate has."""
    document = offer(dict.fromkeys(rates, "0"), effective=effective)
    document["terms"]["OnDemand"] = {
        sku: term(sku, price, **{"effective": effective} | more) for sku, (price, more) in rates.items()
    }
    return {"r1": document}


@pytest.fixture(scope="module", params=ENGINES)
def story(request, make_product, tmp_path_factory):
    """One service for each case, loaded on days 1, 2 and 5."""
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    product = make_product(request.param, tree.folder)
    tree.publish("Moves", V1, {"r1": offer({"cut": "0.08", "gone": "1", "same": "2", "free": "0"})}, plan="Plan")
    tree.publish_plan("Plan", V1, {"r1": savings_plan({"a": "0.05", "b": "1"})})
    tree.publish("Quiet", V1, with_terms(zeros=("1", {}), words=("1", {}), dated=("1", {}), unit=("1", {})))
    tree.publish("Tiers", V1, with_terms(t=("1", {"beginRange": "0", "endRange": "50"})))
    tree.publish("Apart", V1, with_terms(money=({"CNY": "7"}, {}), unit=("1", {})))
    tree.publish("Regions", V1, {"r1": offer({"a": "1"}), "old": offer({"b": "2"})})
    tree.publish("Option", V1, {"r1": offer({"a": "1"}, reserved={"a": "0.6"})})
    tree.publish("Failed", V1, {"r1": None})
    tree.publish("Widened", V1, {"r1": offer({"a": "1"})})
    product.load(1, services="Moves,Quiet,Tiers,Apart,Regions,Option,Failed")

    tree.publish("Moves", V2, {"r1": offer({"cut": "0.07", "new": "3", "same": "2", "free": "0.5"})})
    tree.publish_plan("Plan", V2, {"r1": savings_plan({"a": "0.04"})})
    quiet = {"zeros": ("1.0000", {}), "words": ("1", {"description": "reworded"}), "unit": ("1", {"unit": "hours"})}
    tree.publish("Quiet", V2, with_terms("2026-02-01T00:00:00Z", dated=("1", {"effective": "2020-01-01"}), **quiet))
    tree.publish("Tiers", V2, with_terms(t=("1", {"beginRange": "0", "endRange": "100"})))
    tree.publish("Apart", V2, with_terms(money=("1", {}), unit=("24", {"unit": "Days"})))
    tree.publish("Regions", V2, {"r1": offer({"a": "1"}), "new": offer({"c": "3"})})
    tree.publish("Option", V2, {"r1": offer({"a": "2"}, reserved={"a": "0.6"})})
    tree.publish("Failed", V1, {"r1": offer({"a": "1"})})
    product.variables["AWS_INCLUDE_RESERVED"] = "false"
    product.load(2)

    tree.publish("Moves", V3, {"r1": offer({"cut": "0.08", "new": "3", "same": "2", "free": "0.5"})})
    product.variables |= {"AWS_INCLUDE_RESERVED": "true", "AWS_INCLUDE_SAVINGS_PLANS": "false"}
    product.load(5)
    return product


def test_added_removed_and_repriced_rates_are_dated_by_the_load_that_saw_them(story):
    assert feed(story, "Moves") == [
        (day(2), "added", "new.T", None, 3, None),
        (day(2), "removed", "gone.T", 1, None, None),
        (day(2), "repriced", "cut.T", Decimal("0.08"), Decimal("0.07"), Decimal("-12.5")),
        (day(2), "repriced", "free.T", 0, Decimal("0.5"), None),
        (day(5), "repriced", "cut.T", Decimal("0.07"), Decimal("0.08"), Decimal("14.29")),
    ]


@pytest.mark.parametrize("service", ["Quiet", "Failed", "Widened"])
def test_these_are_no_changes(story, service):
    assert story.value("SELECT COUNT(*) FROM aws_pricing WHERE service_code = @service", service=service)
    assert feed(story, service) == []


def test_a_moved_tier_boundary_counts(story):
    sql = "SELECT change_type, percent, old_ending_range, new_ending_range FROM aws_pricing_changes WHERE sku = 't'"
    assert story.tuples(sql) == [("repriced", 0, 50, 100)]


def test_no_percent_spans_two_currencies_or_units(story):
    assert feed(story, "Apart") == [
        (day(2), "added", "money.T", None, 1, None),
        (day(2), "removed", "money.T", 7, None, None),
        (day(2), "repriced", "unit.T", 1, 24, None),
    ]


def test_a_region_that_comes_or_goes_brings_or_takes_its_rates(story):
    assert [row[:3] for row in feed(story, "Regions")] == [(day(2), "added", "c.T"), (day(2), "removed", "b.T")]


def test_an_option_that_moves_with_a_version_hides_nothing_and_adds_nothing(story):
    assert feed(story, "Option") == [(day(2), "repriced", "a.T", 1, 2, 100)]


def test_savings_plan_rates_have_the_plans_description_and_leaving_plans_out_removes_none(story):
    sql = """SELECT change_date, change_type, description, discounted_sku
        FROM aws_pricing_changes WHERE offer_type = 'savings_plan' ORDER BY 2"""
    assert story.tuples(sql) == [(day(2), "removed", "1 year plan", "b"), (day(2), "repriced", "1 year plan", "a")]


def test_the_command_lists_the_newest_day_first_and_in_it_the_largest_moves(story):
    rows = story.json("changes", "--service", "moves", "--region", "R1")
    assert [(row["change_date"], row["rate_code"], row["percent"]) for row in rows[:2]] == [
        ("2026-03-05", "cut.T", "14.29"),
        ("2026-03-02", "cut.T", "-12.5"),
    ]
    assert len(rows) == 5
    rows = story.json("changes", "--since", day(2), "--until", day(2), "--service", "Moves,plan", "--type", "Removed")
    assert [row["rate_code"] for row in rows] == ["gone.T", "P.b"]


def test_a_table_spells_out_what_a_price_does_not_tell_and_says_what_it_leaves_out(story):
    result = story.cli("changes", "--type", "repriced")
    for words in ("tier was 0 to 50, now 0 to 100", "was per Hrs", "BoxUsage:a.large Linux, 1yr SavingsPlan"):
        assert words in result.stdout
    assert "2026-03-05" in result.stderr and "stale" in result.stderr and "first" not in result.stderr
    result = story.cli("changes", "--limit", 2)
    assert len(result.stdout.splitlines()) == 4 and "the first 2 changes" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--service", "Mowes"], 1, "did you mean Moves"),
        (["--type", "reprice"], 1, "did you mean repriced"),
        (["--since", day(3), "--until", day(2)], 2, "is after --until"),
        (["--since", day(6)], 0, "No changes match"),
    ],
)
def test_an_empty_answer_says_why(story, arguments, status, words):
    result = story.cli("changes", *arguments)
    assert (result.exit_code, result.stdout, words in result.stderr) == (status, "", True), result.stderr


def test_an_empty_warehouse_says_to_load(local):
    result = local.cli("changes")
    assert result.exit_code == 1 and "aws-pricing-to-bq load" in result.stderr


def test_only_a_table_is_cut_short_and_text_stays_text_in_csv(local, tree):
    for on, version in enumerate((V1, V2), 1):
        tree.publish("S", version, with_terms(**{f"s{n}": (str(on), {"description": "=1+1"}) for n in range(60)}))
        local.load(on)
    assert len(local.cli("changes").stdout.splitlines()) == 2 + 50
    assert len(local.cli("changes", "--limit", 0).stdout.splitlines()) == 2 + 60
    rows = csv.DictReader(local.cli("changes", "--format", "csv").stdout.splitlines())
    assert [row["description"] for row in rows] == ["'=1+1"] * 60


def test_a_second_run_of_a_day_replaces_that_days_changes(local, tree):
    def load(version, price, **options):
        tree.publish("S", version, {"r1": offer({"a": price})})
        local.load(1 if version == V1 else 2, **options)
        return [row[3:5] for row in feed(local, "S")]

    assert load(V1, "1") == []
    assert load(V2, "2") == load(V2, "2", force=True) == [(1, 2)]
    assert load(V3, "3") == [(1, 3)]
    assert load("20260216000000", "1") == []


def test_terms_that_could_not_be_read_are_neither_removed_nor_added(local, tree):
    for on, (version, price) in enumerate([(V1, "1"), (V2, "2"), (V3, "2")], 1):
        document = offer({"a": price}, reserved={"a": "1"})
        if version == V2:
            document["terms"]["Reserved"] = {"a": ["another shape"]}
        tree.publish("S", version, {"r1": document})
        assert bool(local.load(on).failures) == (version == V2)
    assert [row[1:3] for row in feed(local, "S")] == [("repriced", "a.T")]


def test_what_only_differs_between_readers_is_no_change(local, tree):
    tier = {"beginRange": "10", "endRange": "50"}
    tree.publish("S", V1, with_terms(same=("1", tier), cut=("2", tier), gone=("1", {})))
    tree.publish("Untouched", V1, with_terms(same=("1", tier)))
    local.load(1)
    as_the_original_reads = [
        "UPDATE offer_file_periods SET reader_revision = 0, digest = 0 WHERE TRUE",
        "UPDATE rate_periods SET digest = 0, starting_range = NULL, ending_range = NULL, currency = NULL WHERE TRUE",
    ]
    local.warehouse.execute(as_the_original_reads)
    files = with_terms(same=("1", tier), cut=("1", tier), new=("1", {}))
    files["r1"]["terms"]["FlatRate"] = {"plans": [{"sku": "f", "subscriptionPrice": {"pricePerUnit": {"USD": "1"}}}]}
    tree.publish("S", V2, files)
    assert local.load(2).changed == 2
    assert [row[1:3] for row in feed(local, "S")] == [("added", "new.T"), ("removed", "gone.T"), ("repriced", "cut.T")]
    assert feed(local, "Untouched") == []


def test_load_ends_with_a_summary_whose_failure_fails_nothing(local, tree, monkeypatch):
    def last_line():
        result = local.cli("load")
        assert result.exit_code == 0
        return result.stderr.splitlines()[-1]

    tree.publish("S", V1, {"r1": offer({"a": "2", "b": "2", "c": "2", "d": "1"})})
    local.load(1)
    tree.publish("S", V2, {"r1": offer({"a": "3", "b": "1", "c": "1", "e": "1", "f": "1"})})
    assert last_line().endswith(": 3 repriced (1 up, 2 down), 2 added, 1 removed")
    monkeypatch.setattr(changes, "summary", lambda *_: 1 / 0)
    assert last_line() == "no price changes in this run"
    tree.publish("S", V3, {"r1": offer({"a": "3", "b": "1", "c": "1"})})
    assert last_line().startswith("the prices are published, but their changes could not be counted")


@pytest.mark.parametrize(("way", "engine"), [("two loads", "duckdb"), ("backfill", "duckdb"), ("backfill", "bigquery")])
def test_real_s3_and_redshift_versions_give_the_counts_of_a_separate_reading(make_product, tree, engine, way):
    mirror, services = public_data("pricelist/mirror"), ["AmazonRedshift", "AmazonS3"]
    product = make_product(engine, mirror if way == "backfill" else tree.folder)
    if way == "backfill":
        backfill_on(product, 1, services=services)
    else:
        for on in (1, 2):
            for service in services:
                file = sorted(mirror.glob(f"offers/v1.0/aws/{service}/*/aws-other/index.json"))[on - 1]
                tree.publish(service, file.parts[-3], {"aws-other": file.read_bytes()})
            product.load(on)
    sql = "SELECT service_code, change_type, COUNT(*) FROM aws_pricing_changes GROUP BY 1, 2 ORDER BY 1, 2"
    assert product.tuples(sql) == [
        ("AmazonRedshift", "added", 1713),
        ("AmazonRedshift", "repriced", 1),
        ("AmazonS3", "added", 26),
    ]
    assert len(product.json("changes", "--service", "s3")) == 26
    (row,) = product.json("changes", "--type", "repriced")
    assert (row["instance_type"], row["years"], row["purchase_option"]) == ("ds1.xlarge", 1, "Partial Upfront")
    assert "ds1.xlarge Reserved raised 14% in Singapore" in product.cli("changes", "--summary").stdout
    assert "1,739" in report(product, tree.folder).read_text()  # S3's day has no repriced rate to count
