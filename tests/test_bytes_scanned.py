"""What BigQuery could skip: the filters that stand at each reference to the large tables."""

from datetime import UTC, date, datetime

import pytest
from sqlglot import parse_one

import aws_pricing_to_bq as pricing
from aws_pricing_to_bq.dataset.tables import RATE_PERIODS
from aws_pricing_to_bq.loader.backfill.fill import backfill
from aws_pricing_to_bq.loader.load import load
from aws_pricing_to_bq.loader.request import Request
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from benchmarks.billed_warehouse import BilledWarehouse
from benchmarks.scans import scans

FILE, SKU = ["service_code", "region_code"], ["service_code", "region_code", "sku"]


@pytest.fixture(scope="module")
def local(make_product, tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("prices"))
    for month in (1, 2, 3):
        publish_sample(tree, Edition(f"20250{month}01000000", repriced_percent=month), types=4)
    product = make_product("duckdb", tree.folder)
    product.load(on=1)
    return product


def large_scans(product, action):
    action(warehouse := BilledWarehouse(product.settings.duckdb_path, 512))
    found = [scan for scan in warehouse.scans if scan.table.name in ("product_periods", "rate_periods")]
    assert found
    return found


@pytest.mark.parametrize(
    "ask",
    [
        lambda w: pricing.price(w, "m7g.large"),
        lambda w: pricing.compare(w, "m7g.large", region="us-east-1"),
        lambda w: pricing.quote(w, service="s3", region="us-east-1", usage_type="TimedStorage-ByteHrs", quantity=1),
        lambda w: pricing.price(w, "db.m7i.xlarge", engine="sqlserver"),
        lambda w: pricing.compare(w, "mac2.metal", region="us-east-1"),
        lambda w: pricing.quote(w, service="s3", region="", usage_type="EU-DataTransfer-Out-Bytes", quantity=1),
        lambda w: pricing.history(w, "m7g.large windows"),
        lambda w: pricing.history(w, "disk"),
    ],
    ids=["price", "compare", "quote", "licences", "host", "elsewhere", "history", "history of usage"],
)
def test_look_up_reads_wide_columns_of_its_own_skus_alone(local, ask):
    for scan in large_scans(local, ask):
        is_plan = "@plan_" in str(scan.filters)
        is_wide = scan.columns & {"attributes", "price_per_unit"}
        assert list(scan.filters) == (FILE if is_plan else SKU) if is_wide else "service_code" in scan.filters


def test_search_in_a_region_reads_no_other(local):
    assert all(
        list(scan.filters) == FILE
        for scan in large_scans(local, lambda w: pricing.search(w, "gp3", region="eu-west-1"))
    )


def test_filtered_backfill_and_load_scan_only_their_files(local):
    def fill(warehouse):
        for since in (date(2025, 3, 1), date(2025, 1, 1)):
            assert backfill(local.settings, warehouse, since, services="AmazonS3").spans

    def reload(warehouse):
        warehouse.replace = lambda *_: None  # the live table is replaced whole
        warehouse.execute(["DELETE FROM aws_pricing_versions WHERE service_code = 'AmazonS3'"])
        now = datetime(2026, 3, 1, 12, tzinfo=UTC)
        assert load(local.settings, warehouse, Request("AmazonS3"), now).changed

    assert all(list(scan.filters) == FILE for action in (fill, reload) for scan in large_scans(local, action))


def test_the_rules_count_each_reference_and_no_filter_behind_a_join_or_a_gap():
    sql = """
        WITH r AS (SELECT * FROM rate_periods WHERE service_code = @s AND sku = 'a')
        SELECT a.unit FROM r AS a JOIN r AS b USING (sku) JOIN rate_periods AS c USING (sku) WHERE a.region_code = 'x'
    """
    found = list(scans(parse_one(sql, "bigquery"), {"rate_periods": RATE_PERIODS}))
    assert [list(scan.filters) for scan in found] == [["service_code"], ["service_code"], []]
    assert [len(scan.columns) for scan in found] == [4, 4, 1]
