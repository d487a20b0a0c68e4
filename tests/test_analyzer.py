"""The analyzer watches every test on BigQuery, so it must be able to fail."""

import gzip

import pytest

from aws_pricing_to_bq.dataset.tables import PRICES
from aws_pricing_to_bq.errors import WarehouseError
from aws_pricing_to_bq.warehouse.bigquery.engine import BigQuery
from aws_pricing_to_bq.warehouse.schema import Column, Table
from tests.costs.reports import line, load, write


@pytest.fixture(scope="module")
def cloud(make_product):
    product = make_product("bigquery", "http://127.0.0.1:9")
    assert product.cli("setup").stdout == "setup ok\n"
    return product


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT DISTINCT attributes FROM aws_pricing", "type JSON cannot be used"),
        ("SELECT sku AS escape FROM aws_pricing_as_of(CURRENT_DATE())", "Syntax error"),
        ("SELECT sku FROM aws_pricing LIMIT 1 + 1", "LIMIT"),
        ("SELECT 1 FROM aws_pricing AS a LEFT JOIN aws_pricing AS b ON a.sku < b.sku", "an outer join without ="),
        ("SELECT 1 FROM pricing_runs JOIN pricing_format ON layout IN (SELECT sku FROM aws_pricing)", "a subquery"),
    ],
)
def test_sql_that_only_the_emulator_accepts_fails_a_test(cloud, emulators, sql, reason):
    cloud.query(sql)
    with pytest.raises(AssertionError, match=f"BigQuery would refuse this: .*{reason}"):
        emulators.checker.check()


def test_other_processes_and_writes_are_checked_too(cloud, emulators):
    assert cloud.start("query", "SELECT DISTINCT attributes FROM aws_pricing").wait() == 0
    with pytest.raises(AssertionError, match="type JSON"):
        emulators.checker.check()
    cloud.warehouse.execute(["DELETE FROM aws_pricing_history WHERE sku = 'a'"])
    with pytest.raises(AssertionError, match="no filter on ingestion_date"):
        emulators.checker.check()


def test_a_table_keeps_its_short_name(cloud, emulators, monkeypatch, tmp_path):
    assert cloud.query("SELECT aws_pricing.sku FROM aws_pricing") == []
    emulators.checker.check()
    monkeypatch.setattr(BigQuery, "full_name", lambda self, name: f"`{self.table_id(name)}`")
    load(cloud, write(tmp_path / "bill.csv", [line()]))
    with pytest.raises(AssertionError, match="Unrecognized name: cloudstats"):
        emulators.checker.check()


@pytest.mark.parametrize("row", [b'{"n": 9007199254740993}', b'{"j": ["a"]}', b'{"other": 1}'])
def test_json_that_bigquery_may_not_load_is_refused(cloud, tmp_path, row):
    warehouse, table = cloud.warehouse, Table("staged", "", (Column("n", "INT64"), Column("j", "JSON")), dataset=PRICES)
    (tmp_path / "rows").write_bytes(gzip.compress(row))
    warehouse.bucket.put(tmp_path / "rows", "rows.jsonl.gz")
    with (
        pytest.raises(WarehouseError, match="Error while reading data"),
        warehouse.staged(table, [warehouse.bucket.uri("rows.jsonl.gz")]),
    ):
        pass
