"""Public sample reports against totals that were worked out apart from this code."""

import csv
from collections import defaultdict
from decimal import Decimal

import pytest

from aws_pricing_to_bq.costs.answers.check import FAILED, check_bill
from aws_pricing_to_bq.errors import PricingError
from tests.conftest import ENGINES
from tests.costs.reports import load
from tests.support.offers import public_data

SOURCES = [
    "aws-workshop",
    "cur2-real",
    "focus",
    "invented/discounts-as-columns.csv",
    "koku-edge/athena-names-marketplace.csv",
    "koku-edge/header-only.csv",
    "koku-edge/sp-covered-nok.csv",
    "koku-versioned",
]


@pytest.fixture(scope="module", params=ENGINES)
def loaded(request, make_product):
    product = make_product(request.param, "http://127.0.0.1:9")
    load(product, *(public_data(f"cur/{source}") for source in SOURCES))
    return product


def assert_expected_totals(product, sources):
    with public_data("cur/EXPECTED.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["file"].startswith(tuple(sources))]
    expected = {(row["billing_month"], row["line_item_type"]): row for row in rows if row["line_item_type"] != "ALL"}
    found = defaultdict(list)
    for sql in (
        "SUM(record_cnt), SUM(unblended_cost), SUM(accrual_cost) FROM cloudstats_bill",
        "COUNT(*), SUM(amortized_cost), SUM(net_amortized_cost) FROM cur_line_items",
    ):
        for month, kind, *values in product.tuples(f"SELECT date_month, line_item_type, {sql} GROUP BY 1, 2"):
            found[f"{month:%Y-%m}", kind] += values
    assert found.keys() == expected.keys()
    names = ["rows", "unblended_cost", "net_amortized_cost", "rows", "amortized_cost", "net_amortized_cost"]
    for key, row in expected.items():
        assert found[key] == pytest.approx([Decimal(row[name]) for name in names], abs=Decimal("0.00001")), key


def test_every_sample_has_its_expected_totals(loaded):
    assert_expected_totals(loaded, SOURCES)


def test_discount_lines_give_the_same_cash_and_iceberg_as_columns(loaded, make_product):
    other = make_product(loaded.engine, "http://127.0.0.1:9")
    load(other, public_data("cur/invented/discounts-as-lines.csv"))
    assert_expected_totals(other, ["invented/discounts-as-lines.csv"])
    for product in (loaded, other):
        assert product.value("SELECT SUM(cost) FROM cloudstats_bill WHERE date_month = '2024-04-01'") == Decimal(
            "1334.044"
        )
        sql = "SELECT iceberg_bill_line, SUM(iceberg_cost) FROM cloudstats_bill_iceberg WHERE date_month = '2024-04-01'"
        assert {name: f"{cost:.3f}" for name, cost in product.tuples(f"{sql} GROUP BY 1")} == {
            "Net Charges": "67.484",  # 2.964 + 72.9 + 1.62 - 10
            "Support": "100.000",
            "Tax": "50.000",
            "Unused Commitment": "24.840",
            "Credits": "-25.000",
            "Reserved Instances": "-22.680",
            "Savings Plan": "-0.600",
            "EDP": "-11.336",  # 0.096 + 0.2 + 8.1 + 2.7 + 0.18 + 0.06
            "Private Rate": "-0.300",
        }


def test_loading_again_changes_nothing(loaded):
    before = loaded.query("SELECT * FROM cur_format")
    again = load(loaded, *(public_data(f"cur/{source}") for source in SOURCES))
    assert ({period.action for period in again.periods}, again.has_rebuilt_models) == ({"unchanged"}, False)
    assert loaded.query("SELECT * FROM cur_format") == before


def test_only_the_sample_with_half_a_savings_plan_fails_its_checks(loaded):
    failed = {(row["month"], row["check"]) for row in check_bill(loaded.warehouse) if row["status"] == FAILED}
    assert failed == {("2023-06", "amortisation"), ("2023-06", "negation")}


def test_spot_lines_without_term_unit_or_type(loaded):
    assert loaded.tuples(
        """SELECT pricing_regime, pricing_bucket, COUNTIF(compute_instance_spec IS NULL), SUM(record_cnt)
        FROM cloudstats WHERE year = 2018 AND month >= 10 AND usage_type LIKE 'SpotUsage%' GROUP BY 1, 2"""
    ) == [("Spot", "Compute", 0, 4670)]


def test_unused_reservations_are_counted(loaded):
    sql = "SELECT SUM(IF(is_unused_commitment, cost, 0)), SUM(cost) FROM cloudstats WHERE date_month = '2018-12-01'"
    ((unused, total),) = loaded.tuples(sql)
    assert round(100 * unused / total, 1) == Decimal("9.8")


def test_the_ragged_sample_is_refused(local):
    with pytest.raises(PricingError, match=r"ragged-131-vs-130.csv, line 2: it has 130 fields, and the header has 131"):
        load(local, public_data("cur/koku-edge/ragged-131-vs-130.csv"))
