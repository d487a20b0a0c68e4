"""Amounts that are for a whole month, missing, or on lines of their own; and months that are less than they seem."""

from decimal import Decimal as D

import pytest

from aws_pricing_to_bq.costs.answers.check import FAILED, check_bill
from aws_pricing_to_bq.costs.answers.show import show_bill
from tests.conftest import ENGINES
from tests.costs.reports import days, line, load, write

TEN_DAYS = days("2026-06-01", "2026-06-10")
ARN = {"reservation__ReservationARN": "reservation"}
PLAN = {"savingsPlan__SavingsPlanARN": "plan"}


def reserved(used_a_day):
    """It costs 24 a day, and its fee says that all the rest of the month is unused."""
    unused = str(720 - sum(used_a_day))
    yield line(
        "2026-06-01", "720", type="RIFee", end="2026-06-30T23:59:59Z", **ARN, reservation__UnusedRecurringFee=unused
    )
    for day, used in zip(TEN_DAYS, used_a_day, strict=True):
        yield line(day, "0", type="DiscountedUsage", **ARN, reservation__EffectiveCost=str(used))


def planned(*, has_amounts=True):
    """It costs 24 a day, of which 18 are used. AWS writes the fees of the days to come too."""
    for day in days("2026-06-01", "2026-06-30"):
        used = {"savingsPlan__TotalCommitmentToDate": "24", "savingsPlan__UsedCommitment": str(18 * (day in TEN_DAYS))}
        yield line(day, "24", type="SavingsPlanRecurringFee", **PLAN, **used)
    for day in TEN_DAYS:
        amounts = {"savingsPlan__SavingsPlanEffectiveCost": "18"} if has_amounts else {}
        yield line(day, "30", type="SavingsPlanCoveredUsage", **PLAN, **amounts)
        yield line(day, "-30", type="SavingsPlanNegation", **PLAN)


def hosted(**columns):
    yield line("2026-06-01", "1440", type="RIFee", hours=720, **ARN, **columns)
    yield from (line(day, "0", type="DiscountedUsage", usage="24", **ARN, **columns) for day in TEN_DAYS)


# Each has its own payer and currency. The values are its used and its unused cost.
CASES = {
    "FULL": (reserved([24] * 10), 240, 0),
    "NO ENDS": ((each | {"lineItem/UsageEndDate": ""} for each in reserved([24] * 10)), 240, 0),
    "HALF": (reserved([12] * 10), 120, 120),
    "ARRIVING": (reserved([24] * 9 + [7]), 223, 0),
    "INVOICED": ((each | {"bill/InvoiceId": "1"} for each in reserved([24] * 10)), 240, 480),
    "PLAN": (planned(), 180, 60),
    "BARE PLAN": (planned(has_amounts=False), 180, 60),
    "HOST": (hosted(invoice="1"), 1440, 0),
    "RUNNING HOST": (hosted(), 480, 0),
    "LINES": (
        [
            *(line(day, "1", product="AmazonS3") for day in TEN_DAYS[:3]),
            line("2026-06-03", "1000"),
            line("2026-06-01", "-1", type="EdpDiscount", product="AmazonS3"),
            line("2026-06-01", "-100.3", type="BundledDiscount", product="Other"),
            line("2026-06-01", "-7", type="EdpDiscount", account="999999999999"),
        ],
        D("901.7"),
        0,
    ),
    "KINDS": (
        [
            line("2026-06-01", "10", type="FlatRateSubscription", product="Kiro"),
            line("2026-06-03", "1", usage_type="DEN1-BoxUsage:t3.medium", unit="Hrs"),
            line("2026-06-03", "2", usage_type="UnusedBox:m5.large", instance="m5.large", unit="Hrs"),
            line("2026-06-03", "4", usage_type="APS7-TrSpt:ml.c6i.xlarge", product="AmazonSageMaker", unit="Hrs"),
        ],
        17,
        0,
    ),
}
LINES = [
    each | {"bill/PayerAccountId": f"{number + 1:012}", "lineItem/CurrencyCode": name}
    for number, (name, (lines, *_)) in enumerate(CASES.items())
    for each in lines
]


@pytest.fixture(scope="module", params=ENGINES)
def bill(request, make_product, tmp_path_factory):
    product = make_product(request.param, "http://127.0.0.1:9")
    load(product, write(tmp_path_factory.mktemp("corrections") / "r.csv", LINES))
    return product


def test_used_and_unused_cost_are_to_date(bill):
    sql = """SELECT currency_code, SUM(IF(is_unused_commitment, 0, cost)), SUM(IF(is_unused_commitment, cost, 0))
        FROM cloudstats GROUP BY 1"""
    assert {name: costs for name, *costs in bill.tuples(sql)} == {name: costs for name, (_, *costs) in CASES.items()}
    assert bill.value("SELECT MAX(date) FROM cloudstats") == TEN_DAYS[-1]
    assert [row for row in check_bill(bill.warehouse) if row["status"] == FAILED] == []
    assert any("2026-06 lacks the amortised amounts" in note for note in show_bill(bill.warehouse).notes)


def test_a_discount_line_goes_to_its_product_or_else_its_account_or_else_stays(bill):
    rows = show_bill(bill.warehouse, by="service,account")
    assert {
        (row["product_code"], row["account_id"][:3]): row["cost"] for row in rows if row["currency_code"] == "LINES"
    } == {
        ("AmazonEC2", "011"): 900,
        ("AmazonS3", "011"): D("1.7"),
        ("Other", "011"): 0,
        ("AmazonEC2", "999"): -7,
    }


def test_kinds_of_usage(bill):
    sql = "SELECT usage_type, pricing_regime, public_cost FROM cloudstats WHERE currency_code = 'KINDS' ORDER BY cost"
    assert bill.tuples(sql) == [
        ("BoxUsage:t3.medium", "OnDemand", None),
        ("UnusedBox:m5.large", "OnDemand", None),
        ("TrSpt:ml.c6i.xlarge", "Spot", None),
        (None, "OnDemand", None),
    ]
    assert [row["cost"] for row in show_bill(bill.warehouse, "buying") if row["currency_code"] == "KINDS"] == [1]


def test_focus_1_2_and_the_tags_column(local, tmp_path):
    focus = {"BillingPeriodStart": "2026-03-01", "ChargePeriodStart": "2026-03-02", "ChargeCategory": "Usage"}
    focus |= {"BilledCost": "2", "EffectiveCost": "2", "BillingAccountId": "999900001111", "ProviderName": "AWS"}
    server = focus | {"SkuMeter": "BoxUsage:m7g.large", "x_ServiceCode": "AmazonEC2"}
    model = focus | {"PublisherName": "A maker", "ServiceName": "A model (Amazon Bedrock Edition)"}
    tagged = line("2026-03-02", product="Tagged", tags='{"resourceTags/squad":"blue","accountTag/squad":"green"}')
    load(local, write(tmp_path / "f/r.csv", [server, model]), write(tmp_path / "c/r.csv", [tagged]), tags=["squad"])
    sql = "SELECT product_code, bill_product_code, compute_instance_spec, tag_squad FROM cloudstats ORDER BY 1"
    assert local.tuples(sql) == [
        ("AmazonBedrock", "AWSMarketplace", None, None),
        ("AmazonEC2", "AmazonEC2", "m7g.large", None),
        ("Tagged", "Tagged", None, "blue"),
    ]
    assert [row["cost"] for row in show_bill(local.warehouse, services="bedrock")] == [2]


def test_every_answer_says_what_is_partial_or_old(local, tmp_path):
    first = [line(day) for day in (*days("2024-01-20", "2024-02-29"), *days("2024-04-01", "2024-05-10"))]
    second = [line(day, payer="999900001111") for day in days("2024-04-01", "2024-04-20")]
    load(local, write(tmp_path / "r.csv", [*first, *second]))
    local.cli("cur", "report", "--out", tmp_path / "bill.html")
    commands = (["show"], ["show", "movers", "--format", "csv"], ["check"], ["explain"])
    for said in (*(local.cli("cur", *each).stderr for each in commands), (tmp_path / "bill.html").read_text()):
        for words in (
            "The bill ends on 2024-05-10",
            "end on different days (011122223333 on 2024-05-10, 999900001111 on 2024-04-20)",
            "2024-04 has usage only to 2024-04-20 for payer 999900001111",
            "2024-03 is missing",
            "2024-01 has usage only from 2024-01-20",
        ):
            assert words in said
