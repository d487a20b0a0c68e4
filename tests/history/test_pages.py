"""Both pages, in a browser. `opened` also fails on any request, error or sideways scrolling."""

from datetime import date, timedelta
from decimal import Decimal
from html import unescape

import pytest

from aws_pricing_to_bq.costs.ingest.load import load_bill
from aws_pricing_to_bq.report import prices as price_page
from aws_pricing_to_bq.report import text
from aws_pricing_to_bq.report.bill import write_bill_report
from aws_pricing_to_bq.sample.bill import write_bill
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.support.browser import HOSTILE, NARROW, chromium, opened, table_rows, tiles
from tests.support.history import backfill_on, figures, report
from tests.support.offers import V1, V2, offer, term

MINUS = "\N{MINUS SIGN}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def publish_hostile(tree, version, cut, rise):
    document = offer({"cut": cut, "rise": rise})
    document["terms"]["OnDemand"]["cut"] = term("cut", cut, description=HOSTILE, unit=HOSTILE)
    tree.publish("<b>S", version, {"r1": document})


@pytest.fixture(scope="module")
def price_report(make_product, tmp_path_factory):
    """A cut in the archive, a cut and a rise on day 2, and on that day a file that fails."""
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    product = make_product("duckdb", tree.folder)
    publish_hostile(tree, V1, "0.0000166667", "1")
    publish_hostile(tree, V2, "0.00001", "1")
    product.load(1)
    backfill_on(product, 1)
    publish_hostile(tree, "20260302000000", "0.000009", "1234.5")
    tree.publish("Broken", V1, {"r1": None})
    product.load(2)
    return report(product, tree.folder)


def test_the_price_page_shows_freshness_runs_changes_moves_and_histories(browser, price_report):
    with opened(browser, price_report) as page:
        assert tiles(page) == {"Latest snapshot": "2026-03-02", "Prices in it": "2", "Repriced": "3", "Added": "0"}
        assert "stale" in page.inner_text(".tiles") and "dates are approximate" in page.inner_text(".notes")
        assert table_rows(page, "#changes") == [["<b>S", "2", "1", "3", "0", "0", "2026-03-02"]]
        assert page.locator("#changes .bars .point").count() == 2
        assert page.locator("#cuts b").all_inner_texts() == [f"{MINUS}40.0%", f"{MINUS}10.0%"]
        assert "0.0000166667 → 0.00001" in page.inner_text("#cuts") and "about 2026-02-01" in page.inner_text("#cuts")
        assert page.locator("#rises b").all_inner_texts() == ["+123,350.0%"]
        assert page.locator("#histories .chart:has(.js-line)").count() == 2
        latest, first = table_rows(page, "#runs")
        assert (latest[1], first[1]) == ("partial", "succeeded") and "Broken/r1" in latest[0]


def test_text_from_aws_stays_text_also_on_a_phone(browser, price_report):
    with opened(browser, price_report, NARROW, color_scheme="dark") as page:
        assert HOSTILE in page.inner_text("#cuts") and HOSTILE[:60] in page.inner_text("#histories")
        assert page.locator("#changes .legendtext").all_text_contents() == ["<b>S"]
        assert page.locator("img, a").count() == 0 and page.title() == "AWS price changes"


def test_a_history_is_dotted_in_the_archive_and_runs_to_the_end_of_the_latest_day(price_report):
    archived, recorded, _ = figures(price_report)[1]["data"]
    assert (archived["line"]["dash"], archived["x"][0], archived["y"][0]) == ("dot", "2026-01-01", 0.0000166667)
    assert (recorded["line"]["dash"], recorded["x"][-2], recorded["y"][-2]) == ("solid", "2026-03-03", 0.000009)


def test_a_first_load_gives_a_small_page_that_says_why_it_has_no_changes(browser, local, tree):
    tree.publish("S", V1, {"r1": offer({"a": "1"})})
    local.load()
    file = report(local, tree.folder)
    assert file.stat().st_size < 20_000
    with opened(browser, file) as page:
        assert "A first load has no changes" in page.inner_text("#changes")
        assert "stale" not in page.inner_text("main")


def test_the_page_is_bounded_and_its_totals_are_not(local, tree, monkeypatch):
    monkeypatch.setattr(price_page, "_DAYS", 1)
    for on in (1, 2, 3):
        for service in range(20):
            document = offer({f"s{n}": str(on) for n in range(30)})
            document["terms"]["OnDemand"]["s0"] = term("s0", str(on**2), description="long " * 5_000)
            tree.publish(f"S{service}", f"2026030{on}000000", {"r1": document})
        local.load(on)
    file = report(local, tree.folder)
    content = unescape(file.read_text().partition("<script>")[0])
    assert len(content) < 30_000 and ">1,200<" in content and "5 other services" in content
    bars = figures(file)[0]["data"]
    assert (len(bars), bars[-1]["name"], sum(sum(each["y"]) for each in bars)) == (8, "All others", 600)
    assert ">30<" in report(local, tree.folder, "--service", "s1", "--until", "2026-03-02").read_text()


@pytest.mark.parametrize(
    ("out", "status", "words"),
    [("prices.duckdb", 2, "does not end in .html"), ("no/p.html", 2, "no folder"), ("p.html", 1, "bq load")],
)
def test_no_page_is_written_to_a_wrong_place_or_of_nothing(local, tmp_path, out, status, words):
    result = local.cli("report", "--out", tmp_path / out)
    assert (result.exit_code, words in result.stderr, (tmp_path / out).exists()) == (status, True, False)


@pytest.fixture(scope="module")
def billed(make_product, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bill")
    tree = PriceTree(folder / "prices")
    publish_sample(tree, Edition(V1))
    product = make_product("duckdb", tree.folder)
    product.load(1)
    write_bill(folder / "bill", date(2026, 4, 20), days=51)
    load_bill(product.warehouse, folder / "bill")
    return product


def amount(cell):
    return Decimal(cell.split()[0].replace(",", "").replace(MINUS, "-"))


def test_the_bill_page_shows_what_the_models_hold(browser, billed, tmp_path):
    def in_april(column, table):
        return round(billed.value(f"SELECT SUM({column}) FROM {table} WHERE date_month = '2026-04-01'"), 2)

    write_bill_report(billed.warehouse, file := tmp_path / "bill.html")
    with opened(browser, file) as page:
        shown = {name: amount(value) for name, value in tiles(page).items()}
        assert shown["Cost in Apr 2026"] == in_april("accrual_cost", "cloudstats_bill")
        assert shown["Commitments could save"] == in_april("max_saving", "cloudstats_buying_efficiency") > 0
        assert shown["Unused commitments"] == in_april("IF(is_unused_commitment, cost, 0)", "cloudstats") > 0
        assert page.locator(".daily .trace.bars").first.locator(".point").count() == 51
        iceberg = {row[0]: row[-1] for row in table_rows(page, ".iceberg")}
        discounts = in_april("IF(iceberg_cost < 0, iceberg_cost, 0)", "cloudstats_bill_iceberg")
        assert amount(iceberg["All discounts"]) == discounts < 0
        service, change = billed.tuples(
            "SELECT product_code, delta_3 FROM cloudstats_wow_cost_movers ORDER BY delta_3_abs DESC"
        )[0]
        mover = table_rows(page, ".movers")[0]
        assert mover[0].startswith(service) and amount(mover[3]) == round(change, 2)
        assert table_rows(page, ".unused") and table_rows(page, ".buying")
    drawn = sum(sum(bars["y"]) for bars in figures(file)[0]["data"])
    assert drawn == pytest.approx(
        float(billed.value("SELECT SUM(cost) FROM cloudstats WHERE NOT is_unused_commitment"))
    )
    with opened(browser, file, NARROW) as page:
        assert page.locator(".chart .bars").count() > 0


def test_a_bill_without_prices_keeps_its_currencies_apart_and_its_text_as_text(browser, local, tmp_path):
    columns = "bill/BillingPeriodStartDate,bill/PayerAccountId,lineItem/UsageStartDate,lineItem/LineItemType"
    lines = [f"{columns},lineItem/ProductCode,lineItem/CurrencyCode,lineItem/UnblendedCost"]
    for n in range(28):
        start = f"2026-02-01T00:00:00Z,111122223333,{date(2026, 2, 1) + timedelta(days=n)}T00:00:00Z,Usage"
        lines += [f"{start},<img src=x>,USD,{n}", f"{start},AmazonS3,CNY,7"]
    (tmp_path / "bill.csv").write_text("\n".join(lines))
    load_bill(local.warehouse, tmp_path / "bill.csv")
    write_bill_report(local.warehouse, tmp_path / "bill.html")
    with opened(browser, tmp_path / "bill.html") as page:
        assert "No prices are loaded" in page.inner_text(".notes")
        assert page.locator(".currency").all_inner_texts() == ["In USD", "In CNY"]
        assert page.locator(".tiles > div:first-child dd span").all_inner_texts() == ["378.00", "196.00"]
        assert "<img src=x>" in page.locator(".movers").first.inner_text() and page.locator("img").count() == 0


def test_numbers_keep_their_digits_and_a_rounded_nothing_has_no_sign():
    assert text.price(Decimal("12345678901234567890.123456789012345678")).endswith(",890.123456789012345678")
    assert [text.price(Decimal(each)) for each in ("1000.000", "0E-18")] == ["1,000", "0"]
    assert [text.money(Decimal(each), "+") for each in ("0.005", "-0.001", "-2")] == ["+0.01", "0.00", f"{MINUS}2.00"]
    assert text.percent(Decimal("-0.02")) == f"{MINUS}0.02%"
