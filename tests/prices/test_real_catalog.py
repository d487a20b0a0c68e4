"""The kinds of product by which AWS's real catalog misleads a look-up. The prices are invented."""

import shlex
import tarfile
from decimal import Decimal

import pytest

from aws_pricing_to_bq.dataset.regions import named_region, region_of_usage
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.prices.catalog import LINUX, PLAN, document, plans, reserved, sized, tiers
from tests.support.offers import V1, public_data, term

FEES = "AmazonRDSOCPULicenseFees"
_M7I = sized("m7i.large", "2", "8 GiB")
_WINDOWS = _M7I | {"operatingSystem": "Windows"}
_MAC = sized("mac2.metal", "8", "16 GiB", tenancy="Host", usagetype="HostBoxUsage:mac2.metal")
_HOST = _MAC | {"instanceType": "mac2", "usagetype": "HostUsage:mac2", "capacitystatus": "AllocatedHost"}
_EC2 = {
    "LINUX": (_M7I, "0.11"),
    "WINDOWS": (_WINDOWS, "0.202"),
    "OWN": (_WINDOWS | {"licenseModel": "Bring your own license"}, "0.11"),
    "BARE": (_WINDOWS | {"licenseModel": "License Included - Infrastructure"}, "0.11"),
    "NEW_LICENSE": (_M7I | {"licenseModel": "Not invented yet"}, "0.01"),
    "NEW_USAGE": (_M7I | {"usagetype": "USE1-Novel-BoxUsage:m7i.large"}, "0.01"),
    "NEW_PLACE": (_M7I | {"locationType": "AWS Orbit"}, "0.01"),
    "MAC": (_MAC, "0"),
    "HOST": (_HOST | {"family": "Dedicated Host"}, "0.7"),
    "GP3": ({"family": "Storage", "usagetype": "EBS:VolumeUsage.gp3"}, "0.08"),
}


def database(name, vcpus, engine, code, license_model="License included", **more):
    facts = {"instanceType": name, "vcpu": vcpus, "memory": "16 GiB", "databaseEngine": engine}
    facts |= {"usagetype": f"InstanceUsage:{name.replace('xlarge', 'xl')}", "operation": f"CreateDBInstance:{code}"}
    return facts | {"licenseModel": license_model, "deploymentOption": "Single-AZ", "locationType": "AWS Region"} | more


_UNBUNDLED = database("db.m7i.xlarge", "4", "SQL Server", "0012", unbundledLicensing="TRUE")
_MIRRORED = database(
    "db.r7i.xlarge", "4", "SQL Server", "0012", unbundledLicensing="TRUE", windowslicensemultiplier="2"
)
_FREE, _OUTPOST = "No license required", "MySQL (on-premise for Outpost)"
_RDS = {
    "MYSQL": (database("db.m5.large", "2", "MySQL", "0002", _FREE), "0.19"),
    "OUTPOST": (database("db.m5.large", "2", _OUTPOST, "0210", _FREE, locationType="AWS Outposts"), "0.08"),
    "BUNDLED": (database("db.m6i.xlarge", "4", "SQL Server", "0012"), "1.2"),
    "CUSTOM": (database("db.m6i.xlarge", "4", "SQL Server", "0406", "NA", deploymentModel="Custom"), "0.6"),
    "UNBUNDLED": (_UNBUNDLED, "0.7"),
    "MIRRORED": (_MIRRORED, "1.4"),
    "SE2": (database("db.r6i.large", "2", "Oracle", "0020", databaseEdition="Standard Two"), "0.5"),
    "EE": (
        database("db.r6i.large", "2", "Oracle", "0005", "Bring your own license", databaseEdition="Enterprise"),
        "0.25",
    ),
    "DB2": (database("db.r6i.large", "2", "Db2", "0035", "Marketplace"), "0.3"),
}


def usages(**products):
    return document({sku: ({"usagetype": name}, price) for sku, (name, price) in products.items()}, family="Usage")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("awkward"))
    zone = LINUX | {"instanceType": "t3.medium", "usagetype": "DEN1-BoxUsage:t3.medium"}
    dedicated = _M7I | {"tenancy": "Dedicated", "usagetype": "EU-DedicatedUsage:m7i.large"}
    ec2 = {
        "us-east-1": document(_EC2, {"HOST": reserved("HOST", "A", "1yr", "No Upfront", "0.6")}),
        "us-west-2-den-1": document({"ZONE": (zone, "0.05")}),
        "eu-west-1": document({"DEDICATED": (dedicated, "0.1"), "HOSTED": (_M7I | {"tenancy": "Host"}, "0")}),
    }
    tree.publish_plan(PLAN, V1, {"us-east-1": plans({("Compute", 3, "No Upfront"): {"HOST": "0.5"}})})
    tree.publish("AmazonEC2", V1, ec2, plan=PLAN)
    terms = {"UNBUNDLED": reserved("UNBUNDLED", "A", "1yr", "No Upfront", "0.35")}
    tree.publish("AmazonRDS", V1, {"us-east-1": document(_RDS, terms, "Database Instance")})
    fees = {
        name: (
            {"usagetype": f"{name}LicenseUsage", "operation": "CreateDBInstance:0012"},
            term(name, fee, unit="vCPU-Hours"),
        )
        for name, fee in (("SQLServer", "0.12"), ("WindowsOS", "0.05"))
    }
    tree.publish(FEES, V1, {"us-east-1": document(fees, family="Optimized License")})
    big = {"instanceType": "ml.p5.48xlarge-Training", "memory": "2 TiB", "usagetype": "USE1-Train:ml.p5.48xlarge"}
    tree.publish("AmazonSageMaker", V1, {"us-east-1": document({"BIG": (big, "60")}, family="ML Instance")})
    out = tiers("OUT", [(0, 10240, "0.09"), (10240, "Inf", "0.085")])
    virginia = usages(
        OUT=("DataTransfer-Out-Bytes", out), IN=("DataTransfer-In-Bytes", "0"), FAR=("USE1-EUC1-AWS-Out-Bytes", "0.02")
    )
    tree.publish(
        "AWSDataTransfer", V1, {"us-east-1": virginia, "eu-west-1": usages(EU=("EU-DataTransfer-Out-Bytes", "0.1"))}
    )
    tree.publish("AmazonS3", V1, {"us-east-1": usages(STD=("TimedStorage-ByteHrs", "0.023"))})
    tree.publish("AmazonEFS", V1, {"us-east-1": usages(EFS=("USE1-TimedStorage-ByteHrs", "0.3"))})
    tree.publish("awskms", V1, {"us-east-1": usages(KEY=("us-east-1-KMS-Keys", "1"))})
    tree.publish("AWSELB", V1, {"us-east-1": usages(ELB=("LoadBalancerUsage", "0.025"))})
    tree.publish("AmazonRoute53", V1, {"aws-other": usages(DNS=("HostedZone", "0.5"))})
    return tree.folder


@pytest.fixture(scope="module")
def local_catalog(make_product, folder):
    (product := make_product("duckdb", folder)).load()
    return product


@pytest.fixture(scope="module", params=ENGINES)
def awkward(request, make_product, folder, local_catalog):
    if request.param == "duckdb":
        return local_catalog
    (product := make_product(request.param, folder)).load()
    return product


def assert_prices(product, arguments, hourly, note):
    result = product.cli("price", *shlex.split(arguments), "--format", "csv")
    header, *rows = (line.split(",") for line in result.stdout.splitlines())
    assert [row[header.index("hourly")] for row in rows] == hourly and note in result.stderr


@pytest.mark.parametrize(
    ("arguments", "hourly", "note"),
    [
        ("m7i.large --os windows", ["0.202"], ""),
        ("db.m5.large", ["0.19"], ""),
        ("db.m6i.xlarge --engine sqlserver", ["1.2"], ""),
        ("db.m7i.xlarge --engine sqlserver", ["1.38"], "includes license_hourly"),
        ("mac2.metal", ["0.7"], "price of its Dedicated Host"),
        (
            "db.r6i.large --engine oracle --where databaseEdition=Enterprise",
            ["0.25"],
            "your own licence, which is extra",
        ),
    ],
)
def test_the_ordinary_and_whole_price(awkward, arguments, hourly, note):
    assert_prices(awkward, arguments, hourly, note)


@pytest.mark.parametrize(
    ("arguments", "hourly", "note"),
    [
        ("m7i.large --region virginia", ["0.11"], ""),
        ("m7i.large", ["0.11", "0.1"], "No ordinary SKU matches in eu-west-1"),
        ("db.r7i.xlarge", ["2.28"], ""),
        ("db.r6i.large --engine db2", ["0.3"], "a Marketplace licence"),
        ("db.m5.large --where locationType=aws-outposts", ["0.08"], ""),
        ("db.m6i.xlarge --where deploymentModel=Custom", ["0.6"], ""),
        ("--min-vcpu 4 --engine sqlserver --region 'US East (N. Virginia)'", ["1.2", "1.38", "2.28"], ""),
        ("--min-vcpu 8 --region us-east-1", ["0.7"], ""),
        ("--min-vcpu 2 --engine db2 --region us-east-1", ["0.3"], "No ordinary SKU"),
    ],
)
def test_more_of_their_kinds(local_catalog, arguments, hourly, note):
    assert_prices(local_catalog, arguments, hourly, note)


def test_memory_in_tebibytes(awkward):
    assert [row["memory_gib"] for row in awkward.json("price", "ml.p5.48xlarge")] == ["2048"]


def test_commitments_discount_the_host_but_no_licence(awkward):
    rows = awkward.json("compare", "mac2.metal", "--region", "us-east-1")
    assert [(row["term_type"], row["hourly"]) for row in rows] == [
        ("OnDemand", "0.7"),
        ("SavingsPlan", "0.5"),
        ("Reserved", "0.6"),
    ]
    on_demand, row = awkward.json("compare", "db.m7i.xlarge", "--region", "us-east-1")
    assert (on_demand["hourly"], row["effective_hourly"], row["total"], row["saving"]) == (
        "1.38",
        "1.03",
        "9022.8",
        "3066",
    )
    assert (row["saving_percent"], row["break_even_percent"]) == ("25.4", "50")
    sql = (
        "SELECT sku, hourly FROM aws_instance_prices WHERE is_default AND sku IN ('MAC', 'UNBUNDLED', 'EE') ORDER BY 1"
    )
    assert awkward.tuples(sql) == [("MAC", Decimal("0.7")), ("UNBUNDLED", Decimal("1.38"))]


def test_a_quote_of_a_bills_lines(awkward, tmp_path):
    lines = {
        "AmazonS3,us-east-1,TimedStorage-ByteHrs,1000,StandardStorage": "23",
        "AmazonS3,,DataTransfer-Out-Bytes,1000,GetObject": "90",
        "ec2,us-west-2-den-1,BoxUsage:t3.medium,100,": "5",
        "awskms,us-east-1,KMS-Keys,3,": "3",
        "kms,us-east-1,USE1-KMS-Keys,3,": "3",
        "AmazonEC2,us-west-2,DEN1-BoxUsage:t3.medium,100,RunInstances": "5",
        "AmazonNotLoaded,,EU-DataTransfer-Out-Bytes,10,": "1",
        "AmazonEC2,global,USE1-EUC1-AWS-Out-Bytes,100,": "2",
        "AmazonEC2,us-east-1,EUC1-AWS-Out-Bytes,100,": "2",
        "AmazonEC2,us-east-1,DataTransfer-In-Bytes,100,": "0",
        "AmazonEC2,us-east-1,LoadBalancerUsage,100,": "2.5",
        "route53,ireland,HostedZone,2,": "1",
        "rds,us-east-1,InstanceUsage:db.m7i.xlarge,10,": "7",
        "rds,us-east-1,SQLServerLicenseUsage,10,CreateDBInstance:0012": "1.2",
    }
    header = "line_item_product_code,product_region_code,line_item_usage_type,line_item_usage_amount,operation,cost"
    (tmp_path / "bill.csv").write_text("\n".join([header, *(f"{line},{cost}" for line, cost in lines.items())]))
    result = awkward.cli("quote", tmp_path / "bill.csv", "--format", "csv")
    names, *rows = (line.split(",") for line in result.stdout.splitlines())
    assert (
        [row[names.index("cost")] for row in rows]
        == [row[names.index("your_cost")] for row in rows]
        == [*lines.values()]
    )
    for note in ("that of AWSDataTransfer in eu-west-1", "DataTransfer-In-Bytes is 0", "billed as lines of their own"):
        assert note in result.stderr


def test_a_name_that_other_services_share_is_refused(local_catalog):
    line = "quote --service kms --region us-east-1 --usage-type TimedStorage-ByteHrs --quantity 1"
    result = local_catalog.cli(*line.split())
    assert result.exit_code == 1 and "name one of AmazonEFS, AmazonS3" in result.stderr


@pytest.mark.parametrize(("words", "sku"), [("egress ireland", "EU"), ("disks", "GP3"), ("Load Balancer", "ELB")])
def test_everyday_words(awkward, words, sku):
    assert [row["sku"] for row in awkward.json("search", words)] == [sku]


@pytest.fixture(scope="module")
def filtered(make_product, folder):
    (product := make_product("duckdb", folder)).load(services="rds,s3", regions="N. Virginia")
    return product


@pytest.mark.parametrize(
    ("arguments", "filters"),
    [
        ("price m7i.large --region us-east-1", "AmazonEC2 --region-filter us-east-1"),
        ("price db.m5.large --region Frankfurt", "AmazonRDS --region-filter eu-central-1"),
        ("price db.x9.large", "AmazonRDS --region-filter ''"),
        ("changes --region ireland", "'' --region-filter eu-west-1"),
        ("search egress", "AWSDataTransfer --region-filter ''"),
        (
            "quote --service efs --region us-east-1 --usage-type TimedStorage-ByteHrs --quantity 1",
            "efs --region-filter us-east-1",
        ),
        (
            "quote --service s3 --region us-east-1 --usage-type DataTransfer-Out-Bytes --quantity 1",
            "AWSDataTransfer --region-filter us-east-1",
        ),
    ],
)
def test_what_a_filter_left_out_is_not_unknown(filtered, arguments, filters):
    result = filtered.cli(*arguments.split())
    assert not result.stdout and "not loaded" in result.stderr and "unknown" not in result.stderr
    assert f"load --service-filter {filters}`" in result.stderr


def test_licences_are_loaded_with_rds_and_missed_where_they_are_not(filtered, local, tree):
    assert_prices(filtered, "db.m7i.xlarge", ["1.38"], "")
    tree.publish("AmazonRDS", V1, {"us-east-1": document(_RDS, family="Database Instance")})
    local.load(services="rds")
    assert_prices(local, "--min-vcpu 4 --engine sqlserver --region us-east-1", ["1.2", "0.7", "1.4"], FEES)


def test_names_and_prefixes_of_regions():
    names = ["São Paulo", "EU (Ireland)", "Canada (Central)", "us-gov-west-1", "eusc-de-east-1", "us-esat-1"]
    assert [*map(named_region, names)] == ["sa-east-1", "eu-west-1", "ca-central-1", *names[3:5], None]
    zones = ["us-east-1-wl1-bna1", "us-west-2-lax-1"]
    found = [region_of_usage(f"{prefix}-BoxUsage", zones) for prefix in ("USE1WL1BNA1", "USW2-LAX1", "APS3", "EC2")]
    assert found == [*zones, "ap-south-1", None]


def test_real_prices_have_one_ordinary_sku_of_a_kind(make_product, tmp_path):
    with tarfile.open(public_data("pricelist/recent/eu-west-1-2023-02.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    (product := make_product("duckdb", tmp_path / "eu-west-1-2023-02")).load()
    sql = """
        SELECT COUNT(*) AS skus, MIN(hourly) AS hourly, LOGICAL_OR(license_model LIKE 'Bring%') AS is_own
        FROM aws_instance_prices WHERE is_default
        GROUP BY instance_type, operating_system, engine, JSON_VALUE(attributes, '$.databaseEdition'),
          JSON_VALUE(attributes, '$.deploymentOption')
    """
    kinds = product.query(sql)
    assert len(kinds) > 1500 and all(kind["skus"] == 1 and kind["hourly"] and not kind["is_own"] for kind in kinds)
