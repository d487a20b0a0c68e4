"""`quote`, of one line and of a file."""

import random
from decimal import ROUND_HALF_UP, Decimal, localcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.prices.quote_lines import MAX_LINES, read_lines
from aws_pricing_to_bq.prices.quotes import quote, quote_file
from aws_pricing_to_bq.typed_input.numbers import decimal_marks, read_quantity
from tests.prices.catalog import SECONDS_TIERS, STORAGE_TIERS

HEADER = "service,region,usage_type,quantity"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "quote.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def through(tiers, quantity):
    with localcontext(prec=60, rounding=ROUND_HALF_UP):
        shares = ((max(min(quantity, Decimal(end)) - begin, 0), price) for begin, end, price in tiers)
        return sum(round(share * Decimal(price), 10) for share, price in shares)


def test_tiers_without_the_free_tier_term(shop):
    line = "--service AmazonS3 --region us-east-1 --usage-type TimedStorage-ByteHrs --quantity 614400"
    (row,) = shop.json("quote", *line.split())
    assert (row["cost"], row["currency"], row["unit"]) == ("13465.6", "USD", "GB-Mo")
    sql = "SELECT cost FROM aws_quote('AmazonS3', 'us-east-1', 'TimedStorage-ByteHrs', 614400, CURRENT_DATE())"
    assert shop.value(sql) == Decimal("13465.60")


def test_costs_match_decimal(shop, saved):
    randomly = random.Random(4)
    quantities = [Decimal(randomly.randint(0, 10**13)).scaleb(-randomly.randint(0, 15)) for _ in range(60)]
    quantities += map(Decimal, ["0", "51200", "51200", "51200.000000001", "512000", "6e9", "1e14"])
    usages = {"TimedStorage-ByteHrs": STORAGE_TIERS, "GB-Second": SECONDS_TIERS}
    lines = [(usage, quantity) for quantity in quantities for usage in usages]
    answer = quote_file(shop.warehouse, saved("\n".join([HEADER, *(f"s3,eu-west-1,{u},{q:f}" for u, q in lines)])))
    expected = [through(usages[usage], quantity) for usage, quantity in lines]
    assert [row["cost"] for row in answer] == expected
    assert answer.notes[-1] == f"Total: {sum(expected).normalize():f} USD." and "first tier" in answer.notes[-2]


def test_a_file_of_mixed_lines(shop, saved):
    text = f"""{HEADER},operation,sku,unit,note
        ec2,US-EAST-1,boxusage:m7g.large,730,RunInstances:0002,,hrs,web
        AmazonS3,us-east-1,Twin,3,,TWIN2
        AmazonS3,eu-west-1,EU-Keys,20001
        AmazonS3,cn-north-1,Twin,2"""
    answer = quote_file(shop.warehouse, saved(text))
    assert [(row["sku"], row["cost"]) for row in answer] == [
        ("WINDOWS", Decimal("126.728")),
        ("TWIN2", 6),
        ("KEYS", Decimal("0.5")),
        ("YUAN", 14),
    ]
    assert "Total: 133.228 USD and 14 CNY." in answer.notes and [row["note"] for row in answer] == ["web", "", "", ""]


@pytest.mark.parametrize(
    ("usage_type", "words"),
    [("Capped", "do not price 101"), ("TimedStorage", "did you mean EU-TimedStorage-ByteHrs")],
)
def test_no_cost_rather_than_a_wrong_one(shop, usage_type, words):
    with pytest.raises(PricingError, match=words):
        quote(shop.warehouse, service="s3", region="eu-west-1", usage_type=usage_type, quantity=101)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ec2,us-east-1,BoxUsage:m7g.large,1", "line 3: BoxUsage:m7g.large matches 5 SKUs; the column operation would"),
        ("s3,us-east-1,Twin,1", "the column sku would settle it: TWIN1 (twin1), TWIN2 (twin2)"),
        ("ec2,us-east-1,BoxUsage:m7g.large,1,Run", "has no operation 'Run'; it has RunInstances,"),
        ("s3,us-east-1,EU-Keys,1", "did you mean Keys"),
        ("s4,us-east-1,Keys,1\ns3,us-east,Keys,1", "line 3: unknown service 's4' | line 4: unknown region"),
        ("s3,us-west-2,Keys,1", "no prices of AmazonS3 are loaded in us-west-2"),
        ("s3,us-east-1,Keys,1,,TB", "priced in GB-Mo, not TB"),
        ("s3,nowhere,Keys,1\n" * 9, "later lines were not checked"),
    ],
)
def test_a_bad_line_stops_the_quote(local_shop, saved, line, words):
    result = local_shop.cli("quote", saved(f"{HEADER},operation,unit\ns3,us-east-1,Keys,1\n{line}"))
    assert (result.exit_code, result.stdout) == (1, "") and words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--service ec2 --region us-east-1 --usage-type BoxUsage:m7g.large --quantity 1", 1, "--operation would"),
        ("--service s3 --region us-east-1 --usage-type Keys --quantity 614,400", 2, "could be 614.400 or 614400"),
        ("--service s3 --region us-east-1 --usage-type Keys", 2, "either a file"),
        ("lines.csv --region us-east-1", 2, "either a file"),
        ("absent.csv", 1, "No such file"),
    ],
)
def test_mistakes_in_the_arguments(local_shop, arguments, code, words):
    result = local_shop.cli("quote", *arguments.split())
    assert result.exit_code == code and words in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{HEADER}\r\nS,R,U,614400\r\nS,R,V,1234.5\r\n",
        f"{HEADER}\rS,R,U,614400\rS,R,V,1234.5",
        "sep=;\nOur quote, 2026;;;\n\nService;Region;Usage Type;QUANTITY\nS;R;U;614.400\n;;;\nS;R;V;1.234,5\n",
        'Qty\tusageType\tregion_code\tservice_code\n"614,400"\tU\tR\tS\n"1,234.50"\tV\tR\tS\n',
        "service | region | usage-type | quantity\n S | R | U | 614\xa0400\nS | R | V | 1'234.5",
        f"note,{HEADER}\ntotal,S,R,U,614400\n#2,S,R,V,1234.5",
        f",{HEADER},\n0,S,R,U,6.144E+05,\n,{HEADER},\n1,S,R,V,+1234.5,\n",
        f'{HEADER},note\nS,R,U,614400,"two\nlines, café"\n# a comment\nS,R,V,1234.5\nTotal,,,615634.5'.encode("cp1252"),
    ],
)
def test_files_as_people_save_them(saved, content):
    lines, _ = read_lines(saved(content))
    assert [line[1:5] for line in lines] == [("S", "R", "U", 614400), ("S", "R", "V", Decimal("1234.5"))]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f'{HEADER}\nS,R,U,"614,400"', "line 2: .* could be 614.400 or 614400"),
        (f"{HEADER}\nS,R,U,1.234".replace(",", ";"), "could be 1.234 or 1234"),
        (f'{HEADER}\nS,R,U,1.5\nS,R,U,"2,5"\nS,R,U,1.234', "line 4: .* could be"),
        (f"{HEADER}\nS,R,U,614,400", "line 2 has more cells"),
        (f"{HEADER},note\nS,R,U,614,400,", "line 2 has more cells"),
        (f'{HEADER},note\nS,R,U,1,"open\nS,R,U,2,', "quote left open"),
        (f"{HEADER}\nS,R,U,1\nS;R;U;2", "line 3 has no region"),
        (f"{HEADER}\nS,R,U,1\nS,R,U,", "line 3 has no quantity"),
        (f"{HEADER},qty\nS,R,U,1,2", "two columns give the quantity"),
        ("service,region,usage_type\nS,R,U", "header lacks quantity"),
        (HEADER, "no lines"),
        ("", "header lacks"),
        (f"{HEADER}\nS,R,U,1".encode("utf-16"), "save it as CSV UTF-8"),
        *((f"{HEADER}\nS,R,U,{text}", "no number") for text in ("-1", "NaN", "5 TB", "1 2", "1.2.3", "$5", "5%", ".")),
        (f"{HEADER}\nS,R,U,1e999", "over the limit"),
        pytest.param(HEADER + "\nS,R,U,1" * (MAX_LINES + 1), "at most 10,000 lines", id="long"),
    ],
)
def test_doubtful_files_are_refused(saved, content, words):
    with pytest.raises(PricingError, match=words):
        read_lines(saved(content))


@given(
    st.lists(st.decimals(0, 10**9, places=3).map(Decimal.normalize), min_size=1, max_size=3),
    st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]),
)
def test_a_quantity_is_read_right_or_not_at_all(values, marks):
    texts = [f"{value:,f}".translate({ord(","): marks[0], ord("."): marks[1]}) for value in values]
    assert (found := decimal_marks(texts)) <= {marks[1]}
    for text, value in zip(texts, values, strict=True):
        try:
            assert read_quantity(text, min(found, default=None), trusts_dot=False) == value
        except PricingError as error:
            assert not found and "could be" in str(error)
