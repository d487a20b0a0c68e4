"""`cur check`, `cur refresh`, and what the commands say is missing."""

from datetime import date

import pytest

from aws_pricing_to_bq.sample.documents import REGIONS, Edition, code_of
from aws_pricing_to_bq.sample.ec2 import ec2_document
from tests.costs.reports import PAYER, days, line, load, write


@pytest.fixture(scope="module")
def billed(make_product, tmp_path_factory):
    product = make_product("duckdb", "http://127.0.0.1:9")
    lines = [line(cost="1000", invoice="71"), line(cost="50", invoice="72"), line("2024-05-01", "7", invoice="")]
    load(product, write(tmp_path_factory.mktemp("bill") / "r.csv", lines))
    return product


@pytest.mark.parametrize(
    ("invoice", "exit_code", "words"),
    [
        ("2024-04=1,059.99", 0, "provisional"),
        (f"{PAYER}/2024-04=$1050", 0, "cost with unknown bucket 1050.00, account 1050.00"),
        ("72=50", 0, "ok"),
        ("2024-04=1061", 1, "cur check failed: invoice of 2024-04"),
        ("1050", 2, "spans several months"),
        ("2023-01=5", 2, "is no loaded month"),
        ("2024-04=1,050", 2, "is not like 1234.56"),
    ],
)
def test_invoice(billed, invoice, exit_code, words):
    result = billed.cli("cur", "check", "--invoice", invoice)
    assert (result.exit_code, words in result.stdout + result.stderr) == (exit_code, True)


def test_check_notices_rows_changed_by_hand_and_force_repairs_them(local, tmp_path):
    report = write(tmp_path / "r.csv", [line(cost="1"), line(cost="2")])
    load(local, report)
    local.warehouse.execute(["DELETE FROM cur_line_items WHERE unblended_cost = 2"])
    result = local.cli("cur", "check")
    assert result.exit_code == 1
    assert "line count of 2024-04, unblended total of 2024-04, net amortised total of 2024-04" in result.stderr
    assert local.json("cur", "load", report, "--force")[0]["action"] == "replaced"
    assert local.cli("cur", "check").exit_code == 0


@pytest.mark.parametrize("command", ["check", "refresh", "show"])
def test_without_a_bill(local, command):
    result = local.cli("cur", command)
    assert (result.exit_code, "aws-pricing-to-bq cur load" in result.stderr) == (1, True)


def test_focus_gets_its_instances_from_prices_that_come_later(local, tree, tmp_path):
    usual = {
        "BillingAccountId": PAYER,
        "BillingPeriodStart": "2026-03-01T00:00:00Z",
        "ChargePeriodStart": "2026-03-02T00:00:00Z",
        "ChargeCategory": "Usage",
        "SkuId": code_of(0, "us-east-1", "m7g.large", "RunInstances", "BoxUsage"),
        "PricingUnit": "Hours",
        "PricingQuantity": "10",
        "CommitmentDiscountType": "Savings Plan",
        "CommitmentDiscountId": "arn:aws:savingsplans::1:savingsplan/1",
    }
    lines = [
        usual | {"BilledCost": "0", "EffectiveCost": "0.5", "CommitmentDiscountStatus": "Used"},
        usual | {"BilledCost": "0", "EffectiveCost": "0.25", "CommitmentDiscountStatus": "Unused", "SkuId": ""},
        usual | {"BilledCost": "0.75", "EffectiveCost": "0", "ChargeCategory": "Purchase", "SkuId": ""},
    ]
    assert "No prices are loaded" in local.cli("cur", "load", write(tmp_path / "focus.csv", lines)).stderr
    sql = "SELECT pricing_regime, is_unused_commitment, compute_processor_vcpu, cost * 4 FROM cloudstats ORDER BY 1"
    assert local.tuples(sql) == [("SavingsPlan", False, None, 2), ("Unknown", True, None, 1)]

    edition = Edition("20260101000000")
    tree.publish("AmazonEC2", edition.version, {"us-east-1": ec2_document(REGIONS["us-east-1"], edition, 1, 1)})
    local.load(1)
    assert "run `aws-pricing-to-bq cur refresh`" in local.cli("cur", "show").stderr
    assert [local.cli("cur", "refresh").stdout for _ in range(2)] == ["models rebuilt\n", "models are up to date\n"]
    assert local.tuples(sql)[0] == ("SavingsPlan", False, 2, 2)
    assert [(row["product_code"], row["list_cost"]) for row in local.json("cur", "show", "list")] == [
        ("AmazonEC2", "0.84")
    ]


def test_names_and_tags_are_remembered(local, tmp_path):
    def lines(first, last):
        return [line(day, **{"resourceTags/user:team": team}) for day in days(first, last) for team in "ab"]

    (tmp_path / "accounts.csv").write_text(f'account_id,name\n{PAYER},O\'Neil \\ "Shop" ü\n', encoding="utf-8")
    load(local, write(tmp_path / "march.csv", lines("2024-03-31", "2024-03-31")), accounts=tmp_path / "accounts.csv")
    april = write(tmp_path / "april.csv", lines("2024-04-01", "2024-04-20"))
    assert (
        "load the reports of 2024-03 again"
        in local.cli("cur", "load", april, "--tag", "team", "--movers-by", "team").stderr
    )
    load(local, tmp_path / "march.csv")
    assert local.tuples("SELECT account_name, tag_team, MIN(date) FROM cloudstats GROUP BY 1, 2 ORDER BY 2") == [
        ('O\'Neil \\ "Shop" ü', team, date(2024, 3, 31)) for team in "ab"
    ]
    assert {(row["tag_team"], row["delta_3"]) for row in local.json("cur", "show", "movers")} == {
        ("a", "0"),
        ("b", "0"),
    }


def test_a_report_of_whole_months_gives_no_movers_and_says_so(local, tmp_path):
    report = write(tmp_path / "r.csv", [line(f"2024-0{month}-01", "30", hours=720) for month in (4, 5, 6)])
    notes = local.cli("cur", "load", report, "--tag", "taem").stderr
    assert ("2024-04, 2024-05, 2024-06 has no daily lines" in notes, "No line has the tag 'taem'" in notes) == (
        True,
        True,
    )
    assert (local.json("cur", "show", "movers"), len(local.json("cur", "show"))) == ([], 3)
