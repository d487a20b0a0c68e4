"""What a change is for, `changes --summary` and `history`."""

import pytest

from aws_pricing_to_bq.dataset.changes import describe_stored_changes
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.prices.catalog import PLAN, document, plans, reserved, sized
from tests.support.offers import V1, V2, V3, term

SUBJECTS = """SELECT change_type, region_code, rate_code, instance_type, usage_type, operating_system, years,
    purchase_option FROM aws_pricing_changes ORDER BY 1, 2, 3"""


def ec2(large, xlarge, fee, new=(), description="rate"):
    products = {
        "L": (sized("m7g.large", "2", "8 GiB"), term("L", large, description=description)),
        "XL": (sized("m7g.xlarge", "4", "16 GiB"), xlarge),
        "WIN": (sized("m7g.large", "2", "8 GiB", operatingSystem="Windows"), "3"),
        "GP3": ({"family": "Storage", "usagetype": "EBS:VolumeUsage.gp3"}, "0.08"),
    }
    products |= {name: (sized(name, "2", "8 GiB"), "1") for name in new}
    return document(products, {"WIN": reserved("WIN", "A", "3 yr", "AllUpfront", "0", fee)})


@pytest.fixture(scope="module", params=ENGINES)
def story(request, make_product, tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    product = make_product(request.param, tree.folder)
    days = [
        (V1, "0.7", ec2("1", "2", "100", ["m1.small"]), ec2("1", "2", "100")),
        (V2, "0.7", ec2("1", "2", "100", ["m1.small"], "reworded"), ec2("1", "2", "100", (), "reworded")),
        (V3, "0.63", ec2("0.88", "1.76", "110"), ec2("0.88", "1.76", "100", ["m9g.large", "m9g.xlarge"])),
    ]
    for on, (version, rate, virginia, ireland) in enumerate(days, 1):
        tree.publish_plan(PLAN, version, {"us-east-1": plans({("Compute", 1, "No Upfront"): {"L": rate}})})
        tree.publish("AmazonEC2", version, {"us-east-1": virginia, "eu-west-1": ireland}, plan=PLAN)
        product.load(on)
    return product


def test_rows_say_what_they_are_for_and_words_find_them(story):
    def found(words):
        names = ("instance_type", "operating_system", "years", "purchase_option")
        return [tuple(map(row.get, names)) for row in story.json("changes", words)]

    assert found("M7G windows") == [("m7g.large", "Windows", 3, "All Upfront")]
    assert found("savingsplan 1yr") == [("m7g.large", None, 1, "No Upfront")]
    assert found("m1 virginia") == [("m1.small", "Linux", None, None)]


def test_the_migration_gives_what_a_load_does(story):
    before = story.tuples(SUBJECTS)
    columns = ("instance_type", "usage_type", "operating_system", "years", "purchase_option")
    story.warehouse.execute([f"UPDATE aws_pricing_changes SET {', '.join(f'{c} = NULL' for c in columns)} WHERE TRUE"])
    assert story.tuples(SUBJECTS) != before
    describe_stored_changes(story.warehouse)
    assert story.tuples(SUBJECTS) == before


def test_events(story):
    assert [(row["event"], row["rates"]) for row in story.json("changes", "--summary")] == [
        ("m7g on demand cut 12% in 2 regions", 4),
        ("m7g.large Savings Plan cut 10% in us-east-1", 1),
        ("m7g.large Windows Reserved raised 10% in us-east-1", 1),
        ("new in eu-west-1: m9g, 2 sizes", 2),
        ("gone from us-east-1: m1.small", 1),
    ]
    rows = story.json("changes", "--summary", "--limit", 2)
    assert [row["rates"] for row in rows] == [4, 2, 2, 1] and rows[2]["event"] == "2 more events of repriced rates"


def test_history_joins_the_periods_in_which_a_price_stayed(story):
    def periods(*words):
        names = ("sku", "valid_from", "valid_to", "price_per_unit", "percent")
        return [tuple(map(row.get, names)) for row in story.json("history", *words, "--region", "Ireland")]

    assert periods("m7g.large") == [
        ("L", "2026-03-01", "2026-03-03", "1", None),
        ("L", "2026-03-03", None, "0.88", "-12"),
    ]
    assert periods("m7g.large", "windows") == [("WIN", "2026-03-01", None, "3", None)]
    assert periods("disk") == periods("ebs:volumeusage.gp3") == [("GP3", "2026-03-01", None, "0.08", None)]
    assert [row["valid_to"] for row in story.json("history", "m1.small")] == ["2026-03-03"]
    assert story.cli("history", "m7g.larg", "plan9").exit_code == 1


def test_a_large_day_fits_on_a_screen_and_adds_up(local, tree):
    tree.publish("AmazonEC2", V1, {"us-east-1": ec2("1", "2", "100")})
    local.load(1)
    insert = """
        INSERT INTO aws_pricing_changes (change_date, change_type, service_code, region_code, offer_type, sku,
          rate_code, term_type, instance_type, old_price, new_price, percent, is_approximate, old_version,
          new_version)
        SELECT DATE '2026-03-01', IF(n <= 2000, 'repriced', 'added'), 'AmazonEC2',
          CONCAT('r', CAST(MOD(n, 31) AS STRING)), 'service', 's', CAST(n AS STRING), 'OnDemand',
          CONCAT('f', CAST(MOD(n, 97) AS STRING), '.', CAST(MOD(n, 11) AS STRING), 'xlarge'),
          IF(n <= 2000, 2, NULL), 1, IF(n <= 2000, -50, NULL), FALSE, 'a', 'b'
        FROM UNNEST(GENERATE_ARRAY(1, 202000)) AS n
    """
    local.warehouse.execute([insert])
    result = local.cli("changes", "--summary")
    lines = result.stdout.splitlines()
    assert len(lines + result.stderr.splitlines()) <= 24 and max(map(len, lines)) <= 80
    assert sum(int(line.split()[-1]) for line in lines[2:]) == 202_000
    rows = local.json("changes", "--summary")
    assert sum(row["rates"] for row in rows if row["change_type"] == "repriced") == 2000 and len(rows) == 2 * 97
