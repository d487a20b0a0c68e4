"""`price` and `compare`."""

from decimal import ROUND_HALF_UP, Decimal

import pytest

from aws_pricing_to_bq.prices.instances import compare, price


def rounded(value, places=10):
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def skus(product, arguments):
    return [row["sku"] for row in product.json("price", *arguments.split(" "))]


def test_one_ordinary_sku_a_region_cheapest_first_within_each_currency(shop):
    answer = price(shop.warehouse, "M7G.Large")
    prices = [(row["region_code"], row["sku"], row["hourly"], row["currency"]) for row in answer]
    assert prices == [
        ("cn-north-1", "BEIJING", Decimal("0.09"), "CNY"),
        ("us-west-2", "OREGON", Decimal("0.0770000001"), "USD"),
        ("us-east-1", "LINUX", Decimal("0.0816"), "USD"),
        ("us-west-2-lax-1", "ZONE", Decimal("0.098"), "USD"),
    ]
    assert all(row["monthly"] == row["hourly"] * 730 for row in answer)
    assert len(answer.notes) == 2 and "snapshot of" in answer.notes[0] and "CNY and USD" in answer.notes[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--region US-WEST-2 --os linux --tenancy SHARED", ["OREGON"]),
        ("--os WINDOWS", ["WINDOWS"]),
        ("--where MarketOption=capacityblock", ["BLOCK"]),
    ],
)
def test_selectors(shop, arguments, expected):
    assert skus(shop, f"m7g.large {arguments}") == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("m7g.large --region us-east-1,us-west-2 --region cn-north-1", ["BEIJING", "OREGON", "LINUX"]),
        ("m7g.large --where usageType=UnusedBox:m7g.large", ["UNUSED"]),
        ("m7g.large --where sku=byol", ["BYOL"]),
        ("m7g.large --tenancy dedicated", ["DEDICATED"]),
        ("m7g.large --where operation=runinstances:0800", ["BYOL"]),
        ("m7g.large --where locationtype=aws-local-zone", ["ZONE"]),
        ("m7g.large --os windows --where licenseModel=*", ["BYOL", "WINDOWS"]),
        ("m7g.large --where capacity_status=AllocatedCapacityReservation", ["RESERVATION"]),
        ("db.m7g.large --engine postgres --where deployment-option=multi-az", ["PG2"]),
        ("cache.m5.large --all", ["SURCHARGE", "REDIS"]),
        ("--min-vcpu 8 --min-memory 32 --region us-east-1 --limit 2", ["FITS", "GPU"]),
        ("--min-gpus 1 --region us-east-1", ["GPU"]),
        ("--min-vcpu 1 --region us-east-1 --where architecture=arm64", ["LINUX"]),
        ("--min-vcpu 2 --region us-east-1 --engine mysql", ["MYSQL"]),
        ("--min-vcpu 2 --region us-east-1 --service opensearch", ["ES"]),
    ],
)
def test_more_selectors(local_shop, arguments, expected):
    assert skus(local_shop, arguments) == expected


def test_cheapest_that_fit_leave_out_a_price_of_zero(shop):
    assert skus(shop, "--min-vcpu 8 --min-memory 32 --region us-east-1") == ["FITS", "GPU", "HUGE"]


def test_typed_columns_of_every_service(shop):
    rows = shop.tuples(
        "SELECT sku, instance_type, vcpus, memory_gib, gpus, architecture, engine, hourly FROM aws_instance_prices "
        "WHERE is_default AND (service_code != 'AmazonEC2' OR sku IN ('HUGE', 'GPU', 'OREGON')) ORDER BY sku"
    )
    assert rows == [
        ("ES", "r6g.large.search", 2, 16, 0, "arm64", None, Decimal("0.167")),
        ("GPU", "g4dn.2xlarge", 8, 32, 1, "x86_64", None, Decimal("0.752")),
        ("HOSTING", "ml.g5.xlarge", 4, 16, 1, "x86_64", None, Decimal("1.408")),
        ("HUGE", "x1.32xlarge", 128, 1952, 0, "x86_64", None, Decimal("13.338")),
        ("MYSQL", "db.m7g.large", 2, 8, 0, "arm64", "MySQL", Decimal("0.168")),
        ("NODE", "ra3.xlplus", 4, 32, 0, None, None, Decimal("1.086")),
        ("OREGON", "m7g.large", 2, 8, 0, "arm64", None, Decimal("0.0770000001")),
        ("PG1", "db.m7g.large", 2, 8, 0, "arm64", "PostgreSQL", Decimal("0.178")),
        ("PG2", "db.m7g.large", 2, 8, 0, "arm64", "PostgreSQL", Decimal("0.356")),
        ("REDIS", "cache.m5.large", 2, Decimal("6.38"), 0, "x86_64", "Redis", Decimal("0.156")),
        ("TRAINING", "ml.g5.xlarge", 4, 16, 1, "x86_64", None, Decimal("1.409")),
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("r6g.large.search", ["ES"]), ("ra3.xlplus", ["NODE"]), ("ml.g5.xlarge", ["HOSTING", "TRAINING"])],
)
def test_the_name_finds_its_service(local_shop, name, expected):
    assert skus(local_shop, name) == expected


def test_several_matches_show_what_tells_them_apart(shop):
    answer = price(shop.warehouse, "db.m7g.large")
    assert [(row["engine"], row["deploymentOption"]) for row in answer] == [
        ("MySQL", "Single-AZ"),
        ("PostgreSQL", "Single-AZ"),
        ("PostgreSQL", "Multi-AZ"),
    ]
    assert "differ in databaseEngine, deploymentOption" in answer.notes[-1]


def test_a_region_without_a_match_is_named(local_shop):
    answer = price(local_shop.warehouse, "x1.32xlarge", region=["us-east-1", "us-west-2"])
    assert len(answer.tuples) == 1 and answer.notes[-1] == "Nothing matches in us-west-2."


def test_a_table_drops_empty_columns_and_notes_go_to_stderr(local_shop):
    result = local_shop.cli("price", "m7g.large", "--where", "marketoption=CapacityBlock")
    assert len(result.stdout.splitlines()) == 3 and "engine" not in result.stdout
    assert "snapshot of" in result.stderr and "price of 0 is billed some other way" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("m7g.larg", "unknown instance type 'm7g.larg'; did you mean m7g.large"),
        ("m7g.large --os plan9", "operating_system=plan9; it has Linux, Windows"),
    ],
)
def test_no_match_says_what_would(shop, arguments, words):
    result = shop.cli("price", *arguments.split())
    assert (result.exit_code, result.stdout) == (1, "") and words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("price m7g.large --region us-esat-1", 1, "did you mean us-east-1"),
        ("price m7g.large --region eu-west-1", 1, "no prices of AmazonEC2 or AmazonRedshift are loaded in eu-west-1"),
        ("price x1.32xlarge --region us-west-2", 1, "no price in us-west-2; it has in us-east-1"),
        ("price db.m7g.large --engine oracle", 1, "it has MySQL, PostgreSQL"),
        ("price db.m7g.large --where deploymentOpton=x", 1, "did you mean deploymentOption"),
        ("price m7g.large' --os x'", 1, "unknown instance type"),
        ("price --min-vcpu 999 --region us-east-1", 1, "at least 999 vcpus"),
        ("price --min-vcpu 8", 2, "--region"),
        ("price --min-memory inf --region us-east-1", 2, "must be a number"),
        ("price m7g.large --where tenancy", 2, "key=value"),
        ("price m7g.large --os linux --where operatingSystem=Windows", 2, "cannot be both"),
        ("price m7g.large --service s3", 2, "use `search`"),
        ("price m7g.large --as-of 01/02/2026", 2, "write it like"),
        ("price m7g.large --as-of 2999-01-01", 2, "in the future"),
        ("compare m7g.large --region us-east-1,us-west-2", 2, "one region"),
    ],
)
def test_mistakes(local_shop, arguments, code, words):
    result = local_shop.cli(*arguments.split())
    assert (result.exit_code, result.stdout) == (code, "") and words in result.stderr


def test_every_way_to_buy_matches_decimal(shop):
    on_demand = Decimal("0.0816")
    listed = {  # upfront and hourly
        ("Reserved", "standard", 1, "No Upfront"): ("0", "0.054"),
        ("Reserved", "convertible", 3, "All Upfront"): ("845", "0"),
        ("Reserved", "standard", 1, "Partial Upfront"): ("225", "0.0257"),
        ("Reserved", "standard", 3, "Heavy Utilization"): ("500", "0.02"),
        ("Reserved", "standard", 1, "Light Utilization"): ("100", "0.06"),
        ("SavingsPlan", "Compute", 1, "No Upfront"): ("0", "0.0599"),
        ("SavingsPlan", "Compute", 3, "All Upfront"): (Decimal("0.0377") * 26280, "0"),
        ("SavingsPlan", "EC2Instance", 1, "Partial Upfront"): (Decimal("0.0513") * 4380, "0.02565"),
    }
    expected = []
    for option, amounts in listed.items():
        (upfront, hourly), hours = map(Decimal, amounts), option[2] * 8760
        total, otherwise = upfront + hourly * hours, on_demand * hours
        break_even = upfront / (otherwise - hourly * hours) if "Light" in option[3] else total / otherwise
        percents = rounded(100 - 100 * total / otherwise, 1), rounded(100 * break_even, 1)
        money = upfront, hourly, rounded(total / hours), total, otherwise - total
        expected.append((*option, *money, *percents, "USD", "LINUX"))
    first, *commitments = compare(shop.warehouse, "m7g.large", region="us-east-1").tuples
    assert first == ("OnDemand", None, None, None, 0, on_demand, on_demand, None, None, None, None, "USD", "LINUX")
    assert commitments == sorted(expected, key=lambda row: row[6])


def test_compare_takes_the_same_selectors(shop):
    rows = shop.json("compare", "m7g.large", "--region", "us-east-1", "--os", "windows")
    assert [(row["term_type"], row["effective_hourly"]) for row in rows] == [
        ("OnDemand", "0.1736"),
        ("Reserved", "0.146"),
        ("SavingsPlan", "0.1519"),
    ]


def test_compare_picks_no_sku_silently_and_names_missing_plans(local_shop):
    answer = compare(local_shop.warehouse, "db.m7g.large", region="us-east-1", engine="PostgreSQL")
    assert [(row["deploymentOption"], row["sku"]) for row in answer] == [("Multi-AZ", "PG2"), ("Single-AZ", "PG1")]
    assert "No Savings Plans" in answer.notes[1] and "differ in deploymentOption" in answer.notes[2]
