"""Datasets that the original loader made, history that is gone, and stored formats."""

import json

import pytest
from google.cloud import bigquery

from aws_pricing_to_bq.errors import NotLoadedError
from tests.promises.checks import failure_line, on_bigquery_if_thorough, statuses, thorough, today
from tests.support.offers import V1, V2, offer
from tests.support.product import day

# The original's columns. `!` is NOT NULL, and a column without a type is a STRING.
PRICE = (
    "service_code! service_name region_code! version! publication_date:TIMESTAMP offer_type! sku! rate_code! "
    "offer_term_code term_type price_per_unit:BIGNUMERIC currency unit starting_range:BIGNUMERIC "
    "ending_range:BIGNUMERIC effective_date:DATE description product_family attributes:JSON term_attributes:JSON "
    "price_per_unit_raw:JSON source_url ingested_at:TIMESTAMP!"
)
ORIGINAL = {
    "aws_pricing_history": f"ingestion_date:DATE! {PRICE}",
    "aws_pricing": PRICE.replace("!", ""),
    "aws_pricing_versions": (
        "service_code! region_code! offer_type! version! publication_date:TIMESTAMP loaded_at:TIMESTAMP! source_url"
    ),
    "pricing_runs": (
        "run_id! started_at:TIMESTAMP! finished_at:TIMESTAMP status! rows_loaded:INT64 services_changed:INT64 "
        "services_skipped:INT64 service_filter ingestion_date:DATE error"
    ),
}


def field(column):
    name, _, kind = column.rstrip("!").partition(":")
    return bigquery.SchemaField(name, kind or "STRING", "REQUIRED" if "!" in column else "NULLABLE")


def make_original(product, history, live):
    """`history` maps days to rows, and a row is a service, a version and the price of its one rate."""
    client, dataset = product.warehouse.client, str(product.warehouse)
    client.create_dataset(dataset)
    for name, columns in ORIGINAL.items():
        table = bigquery.Table(f"{dataset}.{name}", [field(column) for column in columns.split()])
        if name == "aws_pricing_history":
            table.time_partitioning = bigquery.TimePartitioning(field="ingestion_date")
            table.require_partition_filter, table.clustering_fields = True, ["service_code", "region_code", "sku"]
        client.create_table(table)

    def values(on, service, version, price):
        return (
            f"'{service}', 'Name', 'r', '{version}', TIMESTAMP '2026-01-01', 'service', 'a', 'a.T', 'T', 'OnDemand', "
            f"BIGNUMERIC '{price}', 'USD', 'Hrs', BIGNUMERIC '0', NULL, DATE '2025-05-05', 'text', 'Compute', "
            f"""JSON '{{"instanceType": "a.large"}}', NULL, JSON '{json.dumps({"USD": price})}', 'url', """
            f"TIMESTAMP '{day(on)}'"
        )

    rows = {
        "aws_pricing_history": [f"DATE '{day(on)}', {values(on, *row)}" for on in history for row in history[on]],
        "aws_pricing": [values(1, *row) for row in live],
        "aws_pricing_versions": [
            f"'{s}', 'r', 'service', '{v}', NULL, CURRENT_TIMESTAMP(), NULL" for s, v, _ in live * 2
        ],
        "pricing_runs": ["'crashed', TIMESTAMP '2026-01-01', NULL, 'running', NULL, NULL, NULL, '', NULL, NULL"],
    }
    product.warehouse.execute(
        [f"INSERT INTO {name} VALUES ({'), ('.join(each)})" for name, each in rows.items() if each]
    )


def by_service(product, on=None):
    return {key[0]: price for key, price in product.prices(on).items()}


@pytest.fixture
def _listed(tree):
    for service, version, price in (("EC2", V2, "2"), ("S3", V1, "1"), ("RDS", V1, "1")):
        tree.publish(service, version, {"r": offer({"a": price})})


@pytest.mark.usefixtures("_listed")
def test_dataset_of_the_original_is_taken_over_with_rights_on_it_alone(cloud, relay):
    """Its last day holds what overlapping runs and a crash leave: doubles, two versions, and no RDS."""
    first = [(service, V1, "1") for service in ("EC2", "S3", "RDS", "Retired")]
    second = [("EC2", V1, "1"), ("EC2", V2, "2"), *[("S3", V1, "1"), ("Retired", V1, "1")] * 2]
    make_original(cloud, {1: first, 2: second}, live=first)
    past = "SELECT * FROM aws_pricing_history WHERE ingestion_date <= DATE '2026-03-02' ORDER BY 1, 2, 5"
    rds = "SELECT * FROM aws_pricing WHERE service_code = 'RDS'"
    history, (row,) = cloud.query(past), cloud.query(rds)
    relay.faults[r"(POST|PATCH|PUT) \S+/datasets(/\w+)?(\?\S*)? "] += [
        lambda c: c.refuse(403, "accessDenied", "no")
    ] * 9

    assert cloud.load(on=5, services="S3").changed == 1
    assert by_service(cloud) == by_service(cloud, on=5) == {"EC2": 2, "S3": 1, "RDS": 1, "Retired": 1}
    assert list(cloud.query(rds)[0].items())[: len(row)] == list(row.items())
    assert cloud.value("SELECT COUNT(*) FROM aws_pricing_versions") == 4
    run = cloud.load(on=6)
    assert (run.changed, run.skipped, run.retired) == (2, 1, 1)
    assert by_service(cloud) == {"EC2": 2, "S3": 1, "RDS": 1}
    assert [{name: each[name] for name in history[0]} for each in cloud.query(past)] == history
    assert statuses(cloud) == ["failed", "succeeded", "succeeded"]


@pytest.mark.usefixtures("_listed")
@pytest.mark.parametrize("history", [{}, {1: [("S3", V1, "1"), ("RDS", V1, "1")] * 2}], ids=["expired", "same-day"])
@thorough
def test_switching_with_no_history_left_or_on_the_day_of_the_last_run(cloud, history):
    make_original(cloud, history, live=[("S3", V1, "1"), ("RDS", V1, "1")])
    cloud.load(on=1, services="EC2,S3")
    assert by_service(cloud) == by_service(cloud, on=1) == {"EC2": 2, "S3": 1, "RDS": 1}


def drop(product, name):
    if product.engine == "bigquery":
        product.warehouse.client.delete_table(f"{product.warehouse}.{name}")
        return
    with product.warehouse.connection(read_only=False) as connection:
        connection.execute(f"DROP {'VIEW' if name.startswith('aws_pricing') else 'TABLE'} {name}")


def expiry_days(product):
    expiry = product.warehouse.client.get_table(f"{product.warehouse}.aws_pricing_history").time_partitioning
    return expiry.expiration_ms and expiry.expiration_ms / 86_400_000


@on_bigquery_if_thorough
def test_dropped_tables_lose_no_current_price(product, aws, server):
    product.load(on=1)
    for name in ("aws_pricing_history", "aws_pricing", "pricing_format"):
        drop(product, name)
    product.cli("setup")
    server.requests.clear()
    product.load(on=1)
    assert product.prices() == product.prices(on=1) == aws.prices and server.offer_requests() == []
    drop(product, "pricing_format")
    product.load(on=30)
    assert product.prices() == product.prices(on=30) == aws.prices
    drop(product, "offer_file_periods")
    assert "has lost offer_file_periods; restore it" in failure_line(product.cli("load"))


def test_retention_on_duckdb_hides_old_days_and_keeps_the_periods(local, aws):
    first = aws.prices
    local.variables["HISTORY_RETENTION_DAYS"] = "2"
    for on in (1, 2, 3):
        local.load(on=on)
        aws.publish("S3")
    assert [len(local.prices(on)) for on in (1, 2, 3)] == [0, 4, 4]
    del local.variables["HISTORY_RETENTION_DAYS"]
    local.cli("setup")
    assert local.prices(on=1) == first


@thorough
def test_retention_on_bigquery_is_the_partitions_expiry(cloud, aws):
    cloud.variables["HISTORY_RETENTION_DAYS"] = "30"
    cloud.load()
    assert expiry_days(cloud) == 30 and cloud.prices(on=today()) == aws.prices
    drop(cloud, "aws_pricing_history")
    cloud.cli("setup")
    assert expiry_days(cloud) == 30
    del cloud.variables["HISTORY_RETENTION_DAYS"]
    cloud.cli("setup")
    assert expiry_days(cloud) is None


@on_bigquery_if_thorough
def test_newer_format_is_refused_untouched(product, aws):
    product.cli("setup")
    product.warehouse.execute(["UPDATE pricing_format SET format_version = 99, layout = 'later' WHERE TRUE"])
    drop(product, "pricing_runs")
    for command in (["setup"], ["load"], ["load", "--dry-run"]):
        assert "has stored format 99 and this release knows 3; upgrade" in failure_line(product.cli(*command))
    assert product.value("SELECT layout FROM pricing_format") == "later"
    with pytest.raises(NotLoadedError):
        statuses(product)
