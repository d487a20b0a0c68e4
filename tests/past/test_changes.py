"""What counts as a change, on both warehouses."""

from decimal import Decimal

import pytest

from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.offers import V1, V2, V3, offer, savings_plan, term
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
