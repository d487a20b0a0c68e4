"""`cur explain` and the options of `cur show`. One bill serves many cases: each has a currency of its own."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal as D
from random import Random

import pytest

from aws_pricing_to_bq.costs.answers.causes import CAUSES
from aws_pricing_to_bq.costs.answers.explain import explain_bill
from aws_pricing_to_bq.costs.answers.show import show_bill
from aws_pricing_to_bq.costs.months import days_in
from tests.conftest import ENGINES
from tests.costs.reports import PAYER, days, line, load, write
from tests.support.offers import V1, V2, offer, public_data

JUNE, JULY, AUGUST = (date(2026, month, 1) for month in (6, 7, 8))
OTHER = "444455556666"


@dataclass(frozen=True)
class World:
    """A day's hours of one instance type by way to buy, and GB-months in two tiers."""

    on_demand: int
    reserved: int
    spot: int
    idle: int
    price: D
    spot_price: D
    net_share: D
    tax: int
    first_tier: int
    second_tier: int
    new: int = 0


def world(random):
    hours = (random.randrange(50, 200) for _ in range(4))
    prices = D(random.randrange(100, 300)) / 100, D(random.randrange(10, 40)) / 100, D(random.randrange(80, 99)) / 100
    return World(*hours, *prices, *(random.randrange(50, 200) for _ in range(3)))


CHANGES = [
    ("usage", lambda w, n: replace(w, on_demand=w.on_demand + n)),
    ("usage", lambda w, n: replace(w, on_demand=w.on_demand * 2, reserved=w.reserved * 2, spot=w.spot * 2)),
    ("usage", lambda w, n: replace(w, first_tier=w.first_tier - n, second_tier=w.second_tier + n)),
    ("usage", lambda w, n: replace(w, new=n)),
    ("list_price", lambda w, n: replace(w, price=w.price - D(n) / 100)),
    ("commitments", lambda w, n: replace(w, on_demand=w.on_demand - n, reserved=w.reserved + n)),
    ("commitments", lambda w, n: replace(w, on_demand=w.on_demand + w.reserved, reserved=0)),
    ("commitments", lambda w, n: replace(w, idle=w.idle + n)),
    ("spot", lambda w, n: replace(w, on_demand=w.on_demand - n, spot=w.spot + n)),
    ("spot", lambda w, n: replace(w, spot_price=w.spot_price + D(n) / 100)),
    ("discounts", lambda w, n: replace(w, net_share=w.net_share - D(n) / 100)),
    ("other", lambda w, n: replace(w, tax=w.tax + n)),
]


def lines_of(w, month, **own):
    """One line of each kind for the whole month."""
    own |= {"invoice": "1", "hours": 24 * (length := days_in(month))}
    server = {"usage_type": "BoxUsage:m7g.large", "operation": "RunInstances", "sku": "m7g", "unit": "Hrs"}

    def used(quantity, rate, public, **columns):
        cost = quantity * rate
        amounts = {"net": cost * w.net_share, "usage": quantity, "public": quantity * public}
        return line(month, cost, **amounts, **columns, **own)

    yield used(w.on_demand * length, w.price, w.price, **server)
    effective, idle = w.reserved * length * D("0.5"), w.idle * length * D("0.5")
    covered = {"reservation__EffectiveCost": effective, "reservation__NetEffectiveCost": effective * w.net_share}
    yield used(w.reserved * length, 0, w.price, type="DiscountedUsage", **server, **covered)
    unused = {"reservation__UnusedRecurringFee": idle, "reservation__NetUnusedRecurringFee": idle * w.net_share}
    yield line(month, effective + idle, type="RIFee", **unused, **own)
    spot = {"usage_type": "SpotUsage:m7g.large", "operation": "RunInstances:SV001", "sku": "spot"}
    yield line(month, w.spot * length * w.spot_price, usage=w.spot * length, **spot, **own)
    for tier, quantity, rate in (("a", w.first_tier, D("0.023")), ("b", w.second_tier, D("0.021"))):
        yield used(quantity, rate, rate, product="AmazonS3", sku="s3", rate_code=f"s3.T.{tier}", unit="GB-Mo")
    yield used(w.new, 3, 3, product="New")
    yield line(month, w.tax, type="Tax", **own)


def changed(w, changes, random):
    for _, change in changes:
        w = change(w, random.randrange(1, 30))
    return w


@pytest.fixture(scope="module", params=ENGINES)
def bill(request, make_product, tmp_path_factory):
    """June and July are alike. August has the change that its currency names."""
    random, lines = Random(16), []
    cases = [(f"{cause} {n}".upper(), [(cause, change)]) for n, (cause, change) in enumerate(CHANGES * 2)]
    cases += [(f"SEVERAL {n}", random.sample(CHANGES, 5)) for n in range(6)]
    for name, changes in cases:
        for account, team in ((PAYER, "blue"), (OTHER, "")):
            own = {
                "currency": name,
                "account": account,
                "resourceTags__user:team": team,
                "product__region": "us-east-1",
            }
            first = world(random)
            for month, w in ((JUNE, first), (JULY, first), (AUGUST, changed(first, changes, random))):
                lines += lines_of(w, month, **own)
    product, folder = make_product(request.param, "http://127.0.0.1:9"), tmp_path_factory.mktemp("explain")
    (folder / "accounts.csv").write_text(f"account_id,name\n{PAYER},Production\n")
    load(product, write(folder / "r.csv", lines), tags=["team"], accounts=folder / "accounts.csv")
    return product


def moved(amounts):
    return {cause: amounts[cause] for cause in CAUSES if amounts[cause]}


def assert_adds_up(product, explained):
    for row in explained:
        assert sum(row[cause] for cause in CAUSES) == row["change"] == row["after"] - row["before"]
    sql = "SELECT currency_code, SUM(accrual_cost) FROM cloudstats_bill WHERE date_month = @month GROUP BY 1"
    for name, month in zip(("before", "after"), explained.comparison, strict=False):
        assert {each: total[name] for each, total in explained.totals.items()} == dict(product.tuples(sql, month=month))


def test_one_cause_at_a_time_is_in_its_own_column(bill):
    rows = [row for row in explain_bill(bill.warehouse, by="account") if "SEVERAL" not in row["currency_code"]]
    assert len(rows) == 4 * len(CHANGES)
    for row in rows:
        assert moved(row) == {row["currency_code"].split()[0].lower(): row["change"]}, row


def test_a_longer_month_is_calendar_and_storage_does_not_feel_it(bill):
    for row in explain_bill(bill.warehouse, "2026-07"):
        assert moved(row) == ({"calendar": row["change"]} if row["product_code"] == "AmazonEC2" else {})


def test_several_at_once_add_up_exactly_however_they_are_grouped(bill):
    groupings = ("service", "account,region", "usage-type", "tag:team,service")
    answers = [explain_bill(bill.warehouse, "2026-08", "2026-06", by=by) for by in groupings]
    for explained in answers:
        assert_adds_up(bill, explained)
        assert explained.totals == answers[0].totals
    assert min(len(moved(answers[0].totals[f"SEVERAL {n}"])) for n in range(6)) >= 3


def test_the_real_months_of_2018_add_up(local):
    load(local, public_data("cur/aws-workshop"))
    for month, change in (("2018-11", "-563.40"), (None, "-3092.71")):
        explained = explain_bill(local.warehouse, month, by="service,account,region,usage-type")
        assert_adds_up(local, explained)
        assert round(explained.totals["USD"]["change"], 2) == D(change)


def test_a_running_month_is_compared_on_its_complete_days_at_the_price_historys_rates(product, tree, tmp_path):
    for on, version, price in ((1, V1, "2"), (32, V2, "1.5")):
        tree.publish("AmazonEC2", version, {"us-east-1": offer({"a": price})})
        product.load(on=on)
    march, april = days("2026-03-01", "2026-03-31"), days("2026-04-01", "2026-04-11")
    fee = {"type": "RIFee", "reservation__ReservationARN": "idle"}
    lines = [
        *(line(day, "20", usage="10", sku="a", invoice="1") for day in march),
        *(line(day, "12" if day.day < 11 else "1.2", usage="10" if day.day < 11 else "1", sku="a") for day in april),
        line("2026-03-01", "31", hours=744, invoice="1", **fee, reservation__UnusedRecurringFee="31"),
        line("2026-04-01", "30", hours=720, **fee, reservation__UnusedRecurringFee="30"),
        line("2026-03-01", "62", type="Tax", invoice="1"),
        line("2026-04-01", "22", type="Tax"),
    ]
    load(product, write(tmp_path / "r.csv", lines))
    explained = explain_bill(product.warehouse, "2026-04")
    total = explained.totals["USD"]
    assert (total["before"], total["after"], moved(total)) == (230, 150, {"list_price": -50, "discounts": -30})
    assert "the first 10 of each month" in explained.notes[0]


def test_the_table_is_a_bridge_then_drivers_then_cash(local, tmp_path):
    lines = [line(day, "10", invoice="1") for day in days("2026-06-01", "2026-07-31")]
    lines.append(line("2026-07-01", "500", type="SavingsPlanUpfrontFee", invoice="1"))
    load(local, write(tmp_path / "r.csv", lines))
    words = " ".join(local.cli("cur", "explain").stdout.split())
    parts = (
        "2026-06 300.00 calendar 31 days against 30 +10.00",
        "2026-07 +10.00 (+3.3%) 310.00",
        "AmazonEC2 300.00 310.00 +10.00 +10.00",
        "310.00 amortised + 500.00 for when commitments are paid = 810.00",
    )
    assert (places := [words.index(part) for part in parts]) == sorted(places)
    assert "2026-07-01 Total USD 310.00 810.00 10.00" in " ".join(local.cli("cur", "show").stdout.split())


def test_show_filters_and_groups(bill):
    def rows(answer="services", **options):
        shown = show_bill(bill.warehouse, answer, month="2026-08", **options)
        return [row for row in shown if row["currency_code"] == "OTHER 11"]

    by_account = {row["account_name"]: row for row in rows(by="account")}
    (tagged,) = rows(by="region", tags="team=blue")
    assert [tagged[name] for name in ("cost", "cash_cost", "change")] == [
        by_account["Production"][name] for name in ("cost", "cash_cost", "change")
    ]
    assert 0 < tagged["change"] < 30
    assert [row["tag_team"] for row in rows(by="tag", accounts="production")] == ["blue"]
    assert [row["account_id"] for row in rows(by="account", tags={"team": ""}, services="s3")] == [OTHER]
    assert [row["product_code"] for row in rows(limit=1)] == [row["product_code"] for row in rows("daily", limit=1)]
    assert [row["product_code"] for row in rows("list", services="s3")] == ["AmazonS3"]
    assert {row["change"] for row in show_bill(bill.warehouse, month=JUNE)} == {None}


def test_movers_show_rises_and_falls_apart(local, tmp_path):
    costs = {"Up": (1, 17), "Down": (9, 1), "Little": (1, "1.01")}
    lines = [
        line(day, cost[day >= date(2026, 6, 21)], product=name, account=OTHER if name == "Down" else PAYER)
        for name, cost in costs.items()
        for day in days("2026-06-01", "2026-06-30")
    ]
    load(local, write(tmp_path / "r.csv", lines))
    words = " ".join(local.cli("cur", "show", "movers").stdout.split())
    assert words.index("Up Unknown 1.00 17.00 +487.00 1 smaller") < words.index("Falls") < words.index("-243.50")
    rows = local.json("cur", "show", "movers", "--account", OTHER, "--by", "account")
    assert [(row["product_code"], row["account_id"], row["monthly_change"]) for row in rows] == [
        ("Down", OTHER, "-243.5")
    ]


@pytest.mark.parametrize("bill", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("explain 2026-06", "2026-05 is not loaded"),
        ("explain 2026-07 --vs 2026-07", "with itself"),
        ("explain June", "is no month"),
        ("explain --by colour", "--by takes"),
        ("show --by tag:squad", "is not kept"),
        ("show --tag team", "KEY=VALUE"),
        ("show --account prodution", "did you mean Production"),
        ("show --service s4", "unknown service"),
        ("show iceberg --by account", "takes no --by"),
    ],
)
def test_what_cannot_be_answered_is_refused(bill, arguments, words):
    result = bill.cli("cur", *arguments.split())
    assert (result.exit_code in (1, 2), words in result.stderr, result.stdout) == (True, True, "")
