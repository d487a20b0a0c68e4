"""Reports in S3 and Cloud Storage, and what a load leaves in the staging bucket."""

import os
from datetime import timedelta

import pytest
import requests

from aws_pricing_to_bq.bucket import gcs
from aws_pricing_to_bq.costs.ingest.sources import locate
from aws_pricing_to_bq.errors import PricingError
from tests.costs.reports import deliver, line, load, totals
from tests.support.s3 import running_s3
from tests.support.server import Handler, Server, running, serving_folder


def files(folder):
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def report(tmp_path):
    deliver(tmp_path / "bucket", "old", [line(cost="100")])
    return deliver(tmp_path / "bucket", "new", [line(cost="1")], [line(cost="2")])


def test_s3(local, report):
    with running_s3() as s3:
        s3.create_bucket(Bucket="bills")
        for key, path in files(report).items():
            s3.upload_file(path, "bills", key)
        assert local.json("cur", "load", "s3://bills/prefix/")[0]["action"] == "loaded"
        manifest = "s3://bills/prefix/r/20240401-20240501/r-Manifest.json"
        assert local.json("cur", "load", manifest)[0]["action"] == "unchanged"
        with pytest.raises(PricingError, match="s3://bills/pre has no manifest and no CSV"):
            load(local, "s3://bills/pre")
        with pytest.raises(PricingError, match="s3://absent"):
            load(local, "s3://absent/prefix")
    assert totals(local) == {"2024-04": (2, 3)}
    assert local.warehouse.bucket.names() == []


@pytest.mark.parametrize("prefix", ["/", "prefix//"])
def test_keys_with_an_empty_segment(local, report, prefix):
    with running_s3() as s3:
        s3.create_bucket(Bucket="bills")
        for key, path in files(report).items():
            content = path.read_bytes().replace(b'"prefix/', f'"{prefix}'.encode())
            s3.put_object(Bucket="bills", Key=key.replace("prefix/", prefix), Body=content)
        assert local.json("cur", "load", "s3://bills")[0]["action"] == "loaded"
        for place in ("r", "r/", "r/20240401-20240501/r-Manifest.json"):
            assert local.json("cur", "load", f"s3://bills/{prefix}{place}")[0]["action"] == "unchanged"
        with pytest.raises(PricingError, match=f"s3://bills/{prefix}absent has no manifest"):
            load(local, f"s3://bills/{prefix}absent")
    assert totals(local) == {"2024-04": (2, 3)}


def test_a_large_file_in_s3_comes_as_one_stream_that_resumes(tmp_path, monkeypatch):
    content = os.urandom(1 << 20) * 51
    (tmp_path / "bills").mkdir()
    (tmp_path / "bills/r-1.csv").write_bytes(content)
    with running_s3(), serving_folder(tmp_path) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", server.url)
        server.faults["r-1.csv"] += [lambda request: request.serve(cut_at=20 << 20)] * 2
        store, path = locate("s3://bills/r-1.csv", None)
        is_whole = store.fetch(path, tmp_path / "copy").read_bytes() == content
    assert is_whole and [bool(asked) for _, asked in server.requests] == [False, True, True]


def test_cloud_storage_is_reached_through_the_proxy(monkeypatch):
    class Proxy(Handler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.reply(200, b'{"items": [{"name": "prefix/r-1.csv", "size": "3"}]}')

    with running(Server(None, Proxy)) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        store, path = locate("gs://bills/prefix", "http://127.0.0.1:9")
        assert [str(file) for file in store.files_below(path)] == ["gs://bills/prefix/r-1.csv"]
    assert proxy.requests[0].startswith("http://127.0.0.1:9/")


def test_cloud_storage_into_bigquery_twice(cloud, emulators, report, tmp_path, monkeypatch):
    bucket = emulators.new_bucket()

    def upload():
        for key, path in files(report).items():
            url = f"{emulators.storage}/upload/storage/v1/b/{bucket}/o"
            query, headers = {"uploadType": "media", "name": key}, {"Content-Type": "application/octet-stream"}
            requests.post(url, path.read_bytes(), params=query, headers=headers).raise_for_status()

    upload()
    load(cloud, f"gs://{bucket}/prefix")
    assert totals(cloud) == {"2024-04": (2, 3)}

    (left := tmp_path / "left").write_text("the rows of a run that was killed")
    cloud.warehouse.bucket.put(left, f"cur-{'0' * 32}/{'1' * 32}.parquet")
    monkeypatch.setattr(gcs, "ABANDONED_AFTER", timedelta(0))
    deliver(report, "newer", [line(cost="5")])
    upload()
    assert [period.action for period in load(cloud, f"gs://{bucket}/prefix/").periods] == ["replaced"]
    assert totals(cloud) == {"2024-04": (1, 5)}
    assert cloud.warehouse.bucket.names() == []

    client, settings = cloud.warehouse.client, cloud.settings
    assert settings.bq_dataset not in {dataset.dataset_id for dataset in client.list_datasets()}
    names = [table.table_id for table in client.list_tables(settings.bq_cost_dataset)]
    assert not [name for name in names if "staged" in name]
    assert client.get_table(f"{settings.bq_cost_dataset}.cloudstats").time_partitioning.field == "date_month"


def test_another_scheme_is_wrong_usage(local):
    result = local.cli("cur", "load", "ftp://127.0.0.1/report.csv")
    assert (result.exit_code, "is no local path, s3://" in result.stderr) == (2, True)
