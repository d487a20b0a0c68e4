"""Answers from AWS's own files, against a plain reading of them with Python's Decimal."""

import json
from decimal import ROUND_HALF_UP, Decimal

import pytest

from aws_pricing_to_bq.prices.instances import compare, price
from aws_pricing_to_bq.prices.quotes import quote_file
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.offers import V1, public_data

# Some hold several regions' products; each is filed under one.
FILES = {
    ("AmazonEC2", "us-east-1"): "samples/AmazonEC2__us-east-1-trimmed__20240528203522.json",
    ("AmazonEC2", "aws-other"): "samples/AmazonEC2__trimmed__20170803003029.json",
    ("AmazonEC2", "ap-southeast-1"): "samples/AmazonEC2__trimmed-host__20180921012104.json",
    ("AmazonEC2", "cn-northwest-1"): "samples/AmazonEC2__cn-northwest-1-trimmed__20230314154740.json",
    ("AmazonRDS", "us-east-1"): "samples/AmazonRDS__trimmed__20171026230010.json",
    ("AmazonRedshift", "aws-other"): "mirror/offers/v1.0/aws/AmazonRedshift/20160107055650/aws-other/index.json",
    ("AmazonS3", "eu-west-1"): "samples/AmazonS3__eu-west-1__20170424230114.json",
}


def content(key):
    return public_data(f"pricelist/{FILES[key]}").read_bytes()


@pytest.fixture(scope="module", params=ENGINES)
def real(request, make_product, tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    for service in {service for service, _ in FILES}:
        tree.publish(service, V1, {key[1]: content(key) for key in FILES if key[0] == service})
    product = make_product(request.param, tree.folder)
    assert not product.load().failures
    return product


def test_every_term_of_every_instance(real):
    expected = []
    for key in FILES:
        offer = json.loads(content(key))
        for term_type, by_sku in offer["terms"].items():
            instances = (sku for sku in by_sku if "vcpu" in offer["products"].get(sku, {}).get("attributes", {}))
            for term in (term for sku in instances for term in by_sku[sku].values()):
                rates = {
                    rate["unit"]: Decimal(rate["pricePerUnit"]["USD"]) for rate in term["priceDimensions"].values()
                }
                years = int(term["termAttributes"].get("LeaseContractLength", "0")[0])
                effective = rates["Hrs"] + rates.get("Quantity", Decimal(0)) / (8760 * years or 1)
                expected.append((term["sku"], term_type, years, effective.quantize(Decimal("1e-10"), ROUND_HALF_UP)))
    rows = real.tuples("SELECT sku, term_type, COALESCE(years, 0), effective_hourly FROM aws_purchase_options")
    assert sorted(rows) == sorted(expected) and len(rows) > 200


def test_the_capacity_block_is_not_the_price(real):
    (row,) = price(real.warehouse, "p4d.24xlarge")
    assert (row["hourly"], row["vcpus"], row["memory_gib"], row["gpus"]) == (Decimal("32.7726"), 96, 1152, 8)


def test_a_file_without_the_newer_attributes(real):
    assert [row["hourly"] for row in price(real.warehouse, "t2.small")] == [Decimal("0.023")]


def test_deployments_are_told_apart(real):
    rows = price(real.warehouse, "db.m4.4xlarge", engine="mysql")
    assert [row["deploymentOption"] for row in rows] == ["Single-AZ", "Multi-AZ"]


def test_a_host_that_is_only_sold_reserved(real):
    answer = compare(real.warehouse, "m5", region="ap-southeast-1", all_skus=True)
    assert {(row["years"], row["purchase_option"], row["saving"]) for row in answer} == {
        (years, f"{share} Upfront", None) for years in (1, 3) for share in ("No", "Partial", "All")
    }
    assert "no on-demand price" in real.cli("price", "m5", "--all").stderr


def test_every_usage_type_of_s3(real, tmp_path):
    offer, quantity, expected = json.loads(content(("AmazonS3", "eu-west-1"))), Decimal(614400), {}
    for sku, terms in offer["terms"]["OnDemand"].items():
        rates = [rate for term in terms.values() for rate in term["priceDimensions"].values()]
        expected[offer["products"][sku]["attributes"]["usagetype"], sku] = sum(
            max(min(quantity, Decimal(rate["endRange"])) - Decimal(rate["beginRange"]), 0)
            * Decimal(rate["pricePerUnit"]["USD"])
            for rate in rates
        )
    lines = [f"s3,eu-west-1,{usage_type},{quantity},{sku}" for usage_type, sku in expected]
    (tmp_path / "all.csv").write_text("\n".join(["service,region,usage_type,quantity,sku", *lines]))
    costs = {(row["usage_type"], row["sku"]): row["cost"] for row in quote_file(real.warehouse, tmp_path / "all.csv")}
    assert costs == expected and len(costs) > 200
