"""One file at a time: how it may be saved, and how a fault in it is told."""

import csv
import json
import zipfile
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import duckdb
import pytest

from aws_pricing_to_bq.costs.ingest import reader
from aws_pricing_to_bq.costs.ingest.sources import locate
from aws_pricing_to_bq.costs.preferences import Account, Preferences, read_accounts
from aws_pricing_to_bq.errors import PricingError, UsageError
from tests.costs.reports import PAYER, line, load, totals, write

LINES = [line(cost="1234.5", words="a, b; c"), line("2024-04-13", "0.25", type="Tax")]


@pytest.fixture
def read(tmp_path):
    def line_items(path, columns="* EXCLUDE (kind_id)", **preferences):
        store, place = locate(str(path), None)
        with reader.file_reader(tmp_path, memory_mb=256) as connection:
            reader.convert(connection, store.file(place), tmp_path / "lines.parquet", Preferences(**preferences))
            return connection.sql(
                f"SELECT {columns} FROM read_parquet(?)", params=[str(tmp_path / "lines.parquet")]
            ).fetchall()

    return line_items


def zipped(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
    return path.with_suffix(".zip")


def edited(change, **dialect):
    def save(path):
        text = write(path, LINES, **dialect).read_bytes().decode()
        path.write_bytes(change(text).encode())
        return path

    return save


SAVED = {
    "zip": lambda path: zipped(write(path, LINES)),
    "odd name": lambda path: write(path.with_name("it's [1]*.csv"), LINES),
    "title and empty rows": edited(lambda text: "\ufeffApril\r\n\r\n" + text + "\r\n" + "," * 9 + "\r\n"),
    "tabs and capitals": edited(
        lambda text: text.replace("lineItem", "LINEITEM").replace("Tax", "TAX"), delimiter="\t"
    ),
    "decimal commas": edited(lambda text: text.replace(".", ","), delimiter=";"),
    "mixed line ends": edited(lambda text: text.replace("\r\n", "\n   \n", 1)),
    "spaces after separators": edited(lambda text: text.replace("|", ", "), delimiter="|", quoting=csv.QUOTE_ALL),
    "an entity in lower case": lambda path: write(path, [each | {"bill/BillingEntity": "aws"} for each in LINES]),
    "leading zero lost": edited(lambda text: text.replace(PAYER, PAYER[1:])),
    "dates with points": edited(lambda text: text.replace("2024-04-13T00:00:00Z", "13.04.2024 00:00")),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it(read, tmp_path, name):
    assert read(SAVED[name](tmp_path / "saved.csv")) == read(write(tmp_path / "clean.csv", LINES))


def test_spellings_of_an_instant_and_an_id(read, tmp_path):
    spellings = [
        "2018-02-01T00:00:00Z",
        "2018-02-01T00:00:00.000Z",
        "2018-02-01 00:00:00.000",
        "2018-01-31T19:00:00-05:00",
    ]
    report = write(tmp_path / "r.csv", [line(start=each, period=each) for each in spellings])
    instant = datetime(2018, 2, 1, tzinfo=UTC)
    assert set(read(report, "usage_start, date, date_month, account_id")) == {
        (instant, instant.date(), instant.date(), PAYER)
    }


def test_amounts_keep_ten_decimals_from_text_and_from_doubles(read, tmp_path):
    random = Random(0)
    amounts = [Decimal(random.randrange(-(10**15), 10**15)).scaleb(-random.randrange(11)) for _ in range(500)]
    tiny = [Decimal(random.randrange(10**17)).scaleb(-random.randrange(11, 30)) for _ in range(500)]
    texts = [random.choice([f"{amount:f}", f"{amount:E}"]) for amount in amounts + tiny]
    report = write(tmp_path / "r.csv", [line(cost=text) for text in texts])
    expected = [(amount.quantize(Decimal("1e-10"), ROUND_HALF_UP),) for amount in amounts + tiny]
    assert sorted(read(report, "unblended_cost")) == sorted(expected)
    write(report, [line(cost=f"{amount:f}") for amount in amounts])
    duckdb.read_csv(str(report), dtype={"lineItem/UnblendedCost": "DOUBLE"}).write_parquet(str(tmp_path / "r.parquet"))
    assert sorted(read(tmp_path / "r.parquet", "unblended_cost")) == sorted(expected[:500])


def test_tags_that_differ_in_case_stay_apart(read, tmp_path):
    legacy = write(tmp_path / "r.csv", [line(**{"resourceTags/user:Team": "big", "resourceTags/user:team": "small"})])
    assert [read(legacy, "tag_team", tags=(tag,)) for tag in ("Team", "user:team")] == [[("big",)], [("small",)]]
    mapped = write(tmp_path / "r.csv", [line(resource_tags=json.dumps({"user_cost_center": "7", "user_it's": "x"}))])
    assert read(mapped, "tag_cost_center, tag_it_s", tags=("CostCenter", "it's")) == [("7", None)]
    with pytest.raises(UsageError, match="would share the column tag_team"):
        Preferences(tags=("Team", "team"))


def cut_short(path):
    packed = write(path.with_suffix(".csv.gz"), [line(cost=str(number)) for number in range(2000)])
    packed.write_bytes(packed.read_bytes()[:-500])
    return packed


def raw(content):
    return lambda path: (path.write_bytes(content), path)[1]


FAULTS = {
    r"line 5: lineItem/UnblendedCost is '1,234'; expected a plain number": lambda path: write(
        path, [line(words="two\nlines"), line(), line(cost="1,234")]
    ),
    r"line 3: lineItem/UnblendedCost is empty": lambda path: write(path, [line(), line(cost="")]),
    r"line 2: lineItem/UsageAmount is 'nan'": lambda path: write(path, [line(usage="nan")]),
    r"line 3: .* is '1.234'": lambda path: write(path, [line(cost="0,5"), line(cost="1.234")], delimiter=";"),
    r"line 2: lineItem/UsageStartDate is '04/02/24'": lambda path: write(path, [line(start="04/02/24")]),
    r"line 2: bill/BillingPeriodStartDate is .*; expected the first": lambda path: write(
        path, [line(period="2024-04-01T00:00:00+02:00")]
    ),
    r"line 2: lineItem/UsageAccountId is '1.1122E\+10'": lambda path: write(path, [line(account="1.1122E+10")]),
    r"line 3: product is '\{'; expected JSON": lambda path: write(
        path, [line(**{"product/": "{}"}), line(**{"product/": "{"})]
    ),
    r"line 3: it has 8 fields, and the header has 10": edited(lambda text: text[:-8]),
    r"line 2: a quote is out of place": edited(lambda text: text.replace('c"', "c")),
    r"lacks the column line_item_unblended_cost": edited(lambda text: text.replace("Unblended", "Blended")),
    r"has the column lineItem/UnblendedCost twice": lambda path: write(path, [line(line_item_unblended_cost="2")]),
    r"line 1: this is no Cost and Usage Report": raw(b"name,age\nAda,36\n"),
    r"line 1: this is not UTF-8 text": raw("lineItem/UnblendedCost".encode("utf-16")),
    r"line 1: this is no Cost and Usage": raw(b""),
    r"csv.gz is damaged or cut short": cut_short,
    r"is damaged or cut short": raw(b"PAR1 and no more"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_told_by_name_and_line(read, tmp_path, message):
    with pytest.raises(PricingError, match=f"faulty.*{message.replace('product is', 'product/ is')}"):
        read(FAULTS[message](tmp_path / "faulty.csv"))


def test_columns_may_change_by_month_and_a_bad_file_keeps_the_earlier_data(local, tmp_path):
    write(tmp_path / "r/april.csv", [line(cost="3")])
    write(tmp_path / "r/may.csv", [line("2024-05-01", "0", type="DiscountedUsage", reservation__EffectiveCost="2")])
    load(local, tmp_path / "r")
    write(tmp_path / "r/april.csv", [line(cost="4"), line(cost="lots")])
    result = local.cli("cur", "load", tmp_path / "r")
    assert (result.exit_code, "april.csv, line 3" in result.stderr) == (3, True)
    assert totals(local) == {"2024-04": (1, 3), "2024-05": (1, 0)}
    assert local.tuples("SELECT cost, savings_plan_arn, edp_discount FROM cloudstats ORDER BY date") == [
        (3, None, 0),
        (2, None, 0),
    ]
    assert local.warehouse.bucket.names() == []


@pytest.mark.parametrize(
    "text",
    [
        f"account_id,name,owner\n{PAYER},Shop,\n",
        "\ufeffOur accounts\r\n\r\nAccount Name;Account ID;Email\r\n Shop ;11122223333;a@example.com\r\n;;\r\n",
        "Id\tName\n0111-2222-3333\tShop\n0111-2222-3333\tShop\n",
    ],
)
def test_account_names_as_people_save_them(tmp_path, text):
    assert read_accounts(raw(text.encode())(tmp_path / "a.csv")) == (Account(PAYER, "Shop"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PAYER},Shop\n", "has no header with the columns account_id and name"),
        ("account_id,name\n1.11222E+10,Shop\n", "line 2: '1.11222E.10' is no account id"),
        (f"account_id,name\n{PAYER},Shop, Inc.\n", "line 2: the fields do not fit the header"),
        (f"account_id,name\n{PAYER},Shop\n\n{PAYER},Lab\n", f"line 4: account {PAYER} is named twice"),
    ],
)
def test_faulty_account_names(tmp_path, text, message):
    with pytest.raises(PricingError, match=message):
        read_accounts(raw(text.encode())(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("costs", "total"),
    [
        (["1,234.5", "0.25", "-2,000"], "-765.25"),
        (["1.234,5", "0,25", "2.000"], "3234.75"),
        (["1 234,5", "1,234", "1E-2"], "1235.744"),
        (["0.25", "1,234"], None),
        (["0,25", "1.234"], None),
        (["0,25", "12.340.000.000"], None),
    ],
)
def test_amounts_are_read_as_quantities_are_where_the_file_shows_how(local, tmp_path, costs, total):
    file = write(tmp_path / "edited.csv", [line(cost=cost) for cost in costs])
    if total:
        load(local, file)
        assert totals(local) == {"2024-04": (len(costs), Decimal(total))}
    else:
        with pytest.raises(PricingError, match=f"line 3: lineItem/UnblendedCost is '{costs[1]}'"):
            load(local, file)
