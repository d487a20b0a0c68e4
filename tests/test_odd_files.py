"""Inputs that have broken other loaders."""

import json
from datetime import date
from decimal import Decimal

import pytest

from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import flat_rate_document
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.offers import V1, offer, savings_plan, term

LONG = "0." + "1234567890" * 5 + "1234"
PRICES = {"1866": "1866", "0.0000166667": "0.0000166667", "1.0E-4": "0.0001", LONG: "0.123456789012345679"}
ODD_KEYS = {"a.b": "dotted", "Region": "upper", "region": "lower", "é\n\"'": "日本\\"}


def odd_document():
    document = offer({})
    document["products"] = {
        "bare": {"sku": "bare", "attributes": {}},
        "termless": {"sku": "termless", "attributes": {"a": "b"}},
        "k.e.y": {"sku": "k.e.y", "attributes": ODD_KEYS | {"servicename": "Odd Service"}},
    }
    document["terms"]["OnDemand"] = {
        **{sku: term(sku, "1") for sku in ("bare", "orphan", "k.e.y")},
        **{f"p{at}": term(f"p{at}", price) for at, price in enumerate(PRICES)},
        "top": term("top", "1", beginRange="5000000000", endRange="Inf", appliesTo=["bare"]),
        "yuan": term("yuan", {"CNY": "6.5"}, "5Y9WH78GDR"),
        "both": term("both", {"CNY": "7", "USD": "1.10"}),
    }
    document["terms"]["Reserved"] = {"bare": term("bare", "9", "R", attributes={"Length": "3 yr"}, unit="GB-mo")}
    return document


@pytest.fixture(scope="module", params=ENGINES)
def loaded(request, make_product, tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("odd"))
    tree.publish_plan("Plan", V1, {"us-east-1": savings_plan({"a": "0.0123"})})
    tree.publish("Odd", V1, {"aws-other": odd_document()}, plan="Plan")
    minified = json.dumps(dict(reversed(odd_document().items())), separators=(",", ":")).encode()
    tree.publish("Minified", V1, {"aws-other": b"\xef\xbb\xbf" + minified})
    tree.publish("Empty", V1, {"us-east-1": offer({})})
    tree.publish("Zones", V1, {"us-west-2": offer({"z": "1"}), "us-west-2-lax-1": offer({"z": "2"})})
    tree.publish("Flat", V1, {"aws-other": flat_rate_document(Edition(V1))})
    product = make_product(request.param, tree.folder)
    assert product.load().failures == {}
    return product


@pytest.fixture(scope="module")
def rows(loaded):
    return {row["rate_code"]: row for row in loaded.query("SELECT * FROM aws_pricing WHERE service_code = 'Odd'")}


def test_missing_family_and_empty_objects_are_sql_null(loaded, rows):
    assert rows["bare.T"]["product_family"] is None
    sql = "SELECT attributes IS NULL, term_attributes IS NULL FROM aws_pricing WHERE rate_code = 'bare.T'"
    assert set(loaded.tuples(sql)) == {(True, True)}


def test_product_without_terms_and_term_without_product(rows):
    assert "termless" not in {row["sku"] for row in rows.values()}
    assert (rows["orphan.T"]["price_per_unit"], rows["orphan.T"]["attributes"]) == (1, None)


def test_file_without_prices_is_recorded_and_not_fetched_again(loaded):
    assert loaded.value("SELECT row_count FROM aws_pricing_versions WHERE service_code = 'Empty'") == 0
    assert loaded.load().changed == 0


def test_one_rate_code_in_a_region_and_its_local_zone(loaded):
    sql = "SELECT region_code, price_per_unit FROM aws_pricing WHERE rate_code = 'z.T' ORDER BY 1"
    assert loaded.tuples(sql) == [("us-west-2", 1), ("us-west-2-lax-1", 2)]


def test_prices_are_exact_to_18_decimals_and_kept_as_written(rows):
    for at, (written, stored) in enumerate(PRICES.items()):
        row = rows[f"p{at}.T"]
        assert (row["price_per_unit"], row["price_per_unit_raw"]) == (Decimal(stored), {"USD": written})


def test_ranges(rows):
    assert (rows["bare.T"]["starting_range"], rows["bare.T"]["ending_range"]) == (None, None)
    top = rows["top.T"]
    assert (top["starting_range"], top["ending_range"], top["applies_to"]) == (5_000_000_000, None, ["bare"])


def test_usd_is_preferred_else_the_first_currency(rows):
    yuan, both = rows["yuan.5Y9WH78GDR"], rows["both.T"]
    assert (yuan["currency"], yuan["price_per_unit"], yuan["offer_term_code"]) == ("CNY", Decimal("6.5"), "5Y9WH78GDR")
    assert (both["currency"], both["price_per_unit_raw"]) == ("USD", {"CNY": "7", "USD": "1.10"})


def test_odd_keys_and_spellings_are_stored_as_they_are(rows):
    assert rows["k.e.y.T"]["attributes"] == ODD_KEYS | {"servicename": "Odd Service"}
    assert rows["k.e.y.T"]["service_name"] == "Odd Service"
    assert (rows["bare.R"]["term_attributes"], rows["bare.R"]["unit"]) == ({"Length": "3 yr"}, "GB-mo")


def test_another_layout_and_section_order_give_the_same_rows(loaded):
    sql = "SELECT * EXCEPT (service_code, source_url) FROM aws_pricing WHERE service_code = @code ORDER BY rate_code"
    assert loaded.query(sql, code="Minified") == loaded.query(sql, code="Odd")


def test_savings_plan_row(loaded):
    (row,) = loaded.query("SELECT * FROM aws_pricing WHERE offer_type = 'savings_plan'")
    expected = {
        "service_code": "Plan",
        "sku": "P",
        "term_type": "SavingsPlan",
        "price_per_unit": Decimal("0.0123"),
        "currency": "USD",
        "unit": "Hrs",
        "effective_date": date(2026, 1, 1),
        "description": "1 year plan",
        "attributes": {"purchaseTerm": "1yr"},
        "term_attributes": {
            "leaseContractLength": {"duration": 1, "unit": "year"},
            "description": "1 year plan",
            "effectiveDate": "2026-01-01T00:00:00Z",
        },
        "price_per_unit_raw": {"price": "0.0123", "currency": "USD"},
        "discounted_sku": "a",
        "discounted_service_code": "AmazonEC2",
        "discounted_usage_type": "BoxUsage:a.large",
        "discounted_operation": "RunInstances",
    }
    assert {name: row[name] for name in expected} == expected


def test_flat_rate_is_one_row_per_plan(loaded):
    rows = loaded.query("SELECT * FROM aws_pricing WHERE term_type = 'FlatRate' ORDER BY price_per_unit")
    assert [(r["price_per_unit"], r["term_attributes"]["planCode"]) for r in rows] == [(17, "Pro"), (210, "Business")]
    assert (rows[0]["offer_term_code"], rows[0]["effective_date"]) == (None, None)
    assert rows[0]["term_attributes"]["features"][0]["featureCode"] == "Requests"


def test_china_tree(local, tree):
    tree.publish("EC2", V1, {"cn-north-1": offer({"a": {"CNY": "3"}})})
    (tree.folder / "offers/v1.0/cn").mkdir()
    (tree.folder / "offers/v1.0/aws/index.json").rename(tree.folder / "offers/v1.0/cn/index.json")
    local.load()
    assert local.tuples("SELECT currency, price_per_unit FROM aws_pricing") == [("CNY", 3)]
