"""Estimates on the invented sample, against sums done by hand."""

import gzip
import json
import re
import tarfile
from decimal import Decimal

import pytest

from aws_pricing_to_bq.dataset.aws_names import ANY_PREFIX
from aws_pricing_to_bq.dataset.everyday_names import METERS
from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.prices.estimates.estimate import estimate
from aws_pricing_to_bq.sample.documents import REGIONS, Edition
from aws_pricing_to_bq.sample.lookalikes import transfer_document
from aws_pricing_to_bq.sample.services import publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.offers import V1, V2, public_data

EXAMPLE = ["12 m7g.large", "1 db.m7g.xlarge engine=postgres multi-az", "500GB rds-gp3 multi-az"]
EXAMPLE += ["40TB s3", "200M lambda-requests", "5TB egress"]
CSV = "name,quantity,item\n" + "".join(f"x,{text.replace(' ', ',', 1)}\n" for text in EXAMPLE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("estimates"))
    publish_sample(tree, Edition(V1), types=2)
    files = {code: transfer_document(REGIONS[code], Edition(V2)) for code in ("us-east-1", "eu-west-1")}
    tree.publish("AWSDataTransfer", V2, files)
    return tree.folder


@pytest.fixture(scope="module")
def sample(make_product, folder):
    (product := make_product("duckdb", folder)).load()
    return product


def monthly(product, *items, **options):
    return [row["monthly"] for row in estimate(product.warehouse, items, **{"region": "us-east-1"} | options)]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_example_equals_a_hand_calculation(engine, sample, make_product, folder):
    if engine != "duckdb":
        (sample := make_product(engine, folder)).load(regions="us-east-1")
    rest = [500 * Decimal("0.234"), 40960 * Decimal("0.024"), 200 * Decimal("0.21"), 5120 * Decimal("0.091")]
    on_demand = [12 * 730 * Decimal("0.084"), 730 * Decimal("0.712"), *rest]
    committed = [12 * 730 * Decimal("0.05712"), 730 * Decimal("0.48416"), *rest]
    rows = list(estimate(sample.warehouse, EXAMPLE, region="us-east-1", term="on-demand,1yr", discount="9%"))
    assert [row["monthly"] for row in rows[::2]] == [each * Decimal("0.91") for each in on_demand]
    assert [row["monthly"] for row in rows[1::2]] == [each * Decimal("0.91") for each in committed]
    assert [row["offering"] for row in rows[1::2]] == ["standard Reserved"] * 2 + ["On demand"] * 4


def test_each_alternative_has_its_total_and_a_gap_is_marked(sample):
    result = sample.cli("estimate", "1 m7g.large", "1TB egress", "--region", "us-east-1,us-west-2")
    *_, egress, total = (re.split(r"\s{2,}", line) for line in result.stdout.splitlines())
    assert egress[2:] == ["93.18", "no price"]
    assert total == ["Total", "USD a month", "154.50", "partial 62.56"]
    assert "The total of us-west-2 is partial, without '1TB egress'" in result.stderr


def test_items_share_tiers(sample):
    whole = 51200 * Decimal("0.024") + 30720 * Decimal("0.023")
    assert monthly(sample, "20TB s3", "60 TB s3/TimedStorage-ByteHrs") == [whole / 4, whole * 3 / 4]
    assert monthly(sample, "40TB s3", "40TB s3") == [whole / 2] * 2


def test_hours(sample):
    assert monthly(sample, "2 m7g.large hours=100", term="on-demand,1yr") == [Decimal("16.8"), Decimal("83.3952")]
    assert monthly(sample, "4GB fargate-memory", "2x fargate-vcpu hours=10") == [Decimal("13.14"), Decimal("0.824")]


@pytest.mark.parametrize(
    "content",
    [
        "# ours\n\n" + "\r\n".join(EXAMPLE),
        CSV,
        CSV.replace(",", ";").upper(),
        "\ufeffOur platform\n\n" + CSV.replace(",", "\t").replace("\n", "\r\n") + "Total\t\t\r\n",
        CSV.replace(",", ";").replace("5TB", "5,0 TB"),
    ],
)
def test_a_file_however_saved(sample, tmp_path, content):
    (file := tmp_path / "items").write_bytes(content.encode())
    assert monthly(sample, file=file) == monthly(sample, *EXAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Our platform\n12 m7g.large", "line 1, 'Our platform': an item is a quantity and a name"),
        ("name,quantity,item\nweb,1,000,m7g.large", "line 2 has more cells"),
        ("name,quantity,item\nweb,,m7g.large", "line 2 has no quantity"),
        ("quantity,item,Hours\n1,m7g.large,8", "the column 'Hours' would not be read"),
        ("quantity;item\n1.500GB;gp3", "could be 1.500 or 1500"),
        ("", "has 0 items"),
        ("2 gp3", "give a size"),
        ("2GB m7g.large", "a size does not fit"),
        ("200MB lambda-requests", "a size does not fit"),
        ("1TB s3 hours=5", "hours= does not fit"),
        ("1TB s3 multi-az", "no multi-az price"),
        ("1TB s3 colour=red", "no SKU has colour=red"),
        ("1TB egres5", "did you mean egress"),
        ("1TB disk", "could be gp2, gp3"),
        ("1 m7g.lage\n1TB s3", "did you mean m7g.large"),
        ("1 db.m7g.large", 'engine="MySQL"'),
        ("-1 m7g.large", "no number of zero or more"),
    ],
)
def test_a_clear_error(sample, tmp_path, content, message):
    (file := tmp_path / "items").write_text(content)
    with pytest.raises(PricingError, match=re.escape(message)):
        monthly(sample, file=file)


@pytest.mark.parametrize("option", [("--discount", "0.09"), ("--discount", "101%"), ("--term", "2yr")])
def test_bad_options(sample, option):
    result = sample.cli("estimate", "1TB s3", "--region", "us-east-1", *option)
    assert result.exit_code == 2 and f"{option[0]} takes" in result.stderr


def test_every_name_is_a_real_usage_type():
    real = set()
    values = json.loads(gzip.decompress(public_data("pricelist/recent/attribute-values-2022-09.json.gz").read_bytes()))
    for service in values["services"]:
        names = (name for each in service["attributes"] if each["name"] == "usagetype" for name in each["values"])
        real |= {(service["ServiceCode"], name) for name in names}
    with tarfile.open(public_data("pricelist/recent/eu-west-1-2023-02.tar.xz")) as archive:
        for member in (each for each in archive if each.name.endswith("eu-west-1/index.json")):
            names = re.findall(rb'"usagetype" : "(.*?)"', archive.extractfile(member).read())
            real |= {(member.name.split("/")[-4], name.decode()) for name in names}
    real = {(service, re.sub(f"^{ANY_PREFIX}", "", name)) for service, name in real}
    ours = {(each.service_code, name) for each in METERS.values() for name in (each.usage_type, each.multi_az) if name}
    assert ours - real == set()
