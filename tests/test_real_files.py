"""AWS's own files, on both warehouses."""

import csv
import json
import re
from decimal import Decimal

import pytest

from aws_pricing_to_bq.loader.request import service_codes
from aws_pricing_to_bq.pricelist import discovery
from aws_pricing_to_bq.pricelist.files import SAVINGS_PLAN, SERVICE, Offer
from aws_pricing_to_bq.pricelist.source import Source, SourceOptions
from tests.support.offers import V1, public_data
from tests.support.server import serving_folder


@pytest.fixture(scope="module")
def loaded(make_product):
    """The mirror: from its folder into DuckDB, and over HTTP into the BigQuery emulator."""
    mirror = public_data("pricelist/mirror")
    with serving_folder(mirror) as server:
        products = [make_product("duckdb", mirror), make_product("bigquery", server.url)]
        for product in products:
            result = product.cli("load")
            line = r"run_id=[0-9a-f]{32} run_date=[\d-]{10} rows=5784 changed=11 skipped=0 elapsed=\d+\.\ds\n"
            assert re.fullmatch(line, result.stdout), result.stderr
    return products


def test_counts_and_sums_match_a_separate_reading(loaded):
    with public_data("pricelist/EXPECTED.tsv").open() as file:
        expected = {
            (row["service_code"], row["version"], int(row["price_rows"]), Decimal(row["sum_of_prices_to_10_places"]))
            for row in csv.DictReader(file, delimiter="\t")
            if row["current"] == "yes"
        }
    for product in loaded:
        rows = product.tuples(
            "SELECT service_code, version, COUNT(*), SUM(price_per_unit) FROM aws_pricing GROUP BY 1, 2"
        )
        assert {(*row[:3], round(row[3], 10)) for row in rows} == expected


@pytest.mark.parametrize("table", ["aws_pricing", "aws_pricing_history WHERE ingestion_date > '2020-01-01'"])
def test_both_warehouses_hold_the_same_rows(loaded, table):
    sql = f"SELECT * EXCEPT (ingested_at, source_url) FROM {table} ORDER BY service_code, rate_code"
    on_duckdb, on_bigquery = (product.query(sql) for product in loaded)
    assert len(on_duckdb) == 5784
    assert list(on_duckdb[0]) == list(on_bigquery[0])
    assert on_duckdb == on_bigquery


def test_regional_s3_file_matches_the_csv_that_aws_made_of_it(product, tree):
    sample = public_data("pricelist/samples/AmazonS3__eu-west-1__20170424230114.json")
    tree.publish("AmazonS3", V1, {"eu-west-1": sample.read_bytes()})
    product.load()
    lines = sample.with_suffix(".csv").read_text().splitlines()
    theirs = {row["RateCode"]: row for row in csv.DictReader(line for line in lines if line.count(",") > 9)}
    theirs = {code: row for code, row in theirs.items() if code}
    ours = {row["rate_code"]: row for row in product.query("SELECT * FROM aws_pricing")}
    assert ours.keys() == theirs.keys() and len(ours) > 200
    same = {"sku": "SKU", "offer_term_code": "OfferTermCode", "term_type": "TermType", "unit": "Unit"}
    same |= {"description": "PriceDescription", "currency": "Currency", "product_family": "Product Family"}
    for code, row in ours.items():
        their = theirs[code]
        assert {name: row[name] or "" for name in same} == {name: their[column] for name, column in same.items()}
        assert row["price_per_unit"] == Decimal(their["PricePerUnit"])
        assert row["starting_range"] == Decimal(their["StartingRange"])
        assert row["ending_range"] == (None if their["EndingRange"] == "Inf" else Decimal(their["EndingRange"]))
        assert row["effective_date"].isoformat() == their["EffectiveDate"]
        assert row["attributes"]["usagetype"] == their["usageType"]


def test_every_real_offer_sample_loads_whole(local, tree):
    samples = sorted(public_data("pricelist/samples").glob("Amazon*.json"))
    tree.publish("Samples", V1, {f"r{at}": sample.read_bytes() for at, sample in enumerate(samples)})
    assert local.load().failures == {}
    expected = {
        ("Samples", f"r{at}", rate["rateCode"]): Decimal(next(iter(rate["pricePerUnit"].values())))
        for at, sample in enumerate(samples)
        for by_sku in json.loads(sample.read_bytes())["terms"].values()
        for terms in by_sku.values()
        for term in terms.values()
        for rate in term["priceDimensions"].values()
    }
    assert local.prices() == expected


def test_real_master_indexes_parse(tree):
    source = Source(SourceOptions(str(tree.folder), 1, 1))
    tree.write("/offers/v1.0/aws/index.json", public_data("pricelist/samples/index__20260427071325.json").read_bytes())
    catalog = discovery.read_catalog(source)
    assert sum(offer.offer_type == SERVICE for offer in catalog) == 265
    assert sum(offer.offer_type == SAVINGS_PLAN for offer in catalog) == 3
    assert service_codes(["ec2"], catalog, []) == {"AmazonEC2", "AWSComputeSavingsPlan"}
    tree.write("/offers/v1.0/aws/index.json", public_data("pricelist/samples/index__20151215235156.json").read_bytes())
    assert Offer("AmazonS3", SERVICE) in discovery.read_catalog(source)


@pytest.mark.parametrize(
    ("code", "version", "offer_type"),
    [
        ("AmazonEC2", "20250523232744", SERVICE),
        ("AWSComputeSavingsPlan", "20250911184447", SAVINGS_PLAN),
        ("AWSDatabaseSavingsPlans", "20260422194203", SAVINGS_PLAN),
    ],
)
def test_real_region_indexes_parse(code, version, offer_type):
    source = Source(SourceOptions(str(public_data("pricelist/samples")), 1, 1))
    files = discovery.read_region_index(source, Offer(code, offer_type), f"/region_index__{code}__{version}.json")
    assert {file.version for file in files} == {version}
    assert "us-east-1" in {file.key.region_code for file in files}
    assert all(source.path_of(file.url) == file.url for file in files)
