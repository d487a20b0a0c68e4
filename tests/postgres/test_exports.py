"""Exports as the hand-over between machines: waiting, gaps, pruning, damage, kills and races."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from aws_pricing_to_bq.postgres.exports import Source
from tests.postgres.conftest import wait_until

MANY = "SELECT n FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS n"


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def test_one_export_feeds_two_databases(local_sync):
    local_sync.copy("SELECT 1 AS n")
    local_sync.database = local_sync.database.sibling()
    local_sync.configure({})
    assert local_sync.run(export=False).imported_rows == 1
    assert local_sync.rows() == [(1,)]


def test_an_import_from_a_bucket_needs_no_warehouse(cloud_sync):
    cloud_sync.export("SELECT 1 AS n")
    variables = cloud_sync.product.variables
    cloud_sync.configure({}, gcs_name=variables["GCS_STAGING_BUCKET"], export=False)
    cloud_sync.product.variables = {"STORAGE_EMULATOR_HOST": variables["STORAGE_EMULATOR_HOST"]}
    assert cloud_sync.cli().exit_code == 0
    assert cloud_sync.rows() == [(1,)]


def test_an_import_from_a_folder_needs_no_warehouse(local_sync):
    local_sync.export("SELECT 1 AS n")
    local_sync.product.settings.duckdb_path.unlink()
    assert local_sync.run(export=False).imported_rows == 1


def test_an_import_waits_for_an_export(local_sync, caplog):
    caplog.set_level("INFO", "aws_pricing_to_bq")
    local_sync.configure({"query": "SELECT 1 AS n", "timeout": "1m"})
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(local_sync.run, export=False)
        wait_until(lambda: "waiting up to 60 s" in caplog.text)
        export_id = local_sync.run(import_=False).export_id
        assert waiting.result().imported_ids == (export_id,)


def test_a_wait_in_vain_is_no_failure(local_sync):
    local_sync.configure({"timeout": 0.3})
    result = local_sync.cli("--no-export")
    assert result.exit_code == 0
    assert "no new export" in result.stderr


def test_pruning_leaves_a_gap_that_append_will_not_cross(sync):
    sync.export("SELECT 1 AS n", days_ago(40))
    sync.run(export=False)
    lost = sync.export("SELECT 2 AS n", days_ago(15))
    kept = [sync.export("SELECT 3 AS n", days_ago(13)), sync.export("SELECT 4 AS n")]
    assert {name.split("/")[1] for name in sync.exports().bucket.names()} == set(kept)
    assert f"export {lost} is gone" in sync.take().error
    assert sync.rows() == [(1,)]
    assert sync.cli("--no-export", "--allow-gap").exit_code == 0
    assert sync.rows() == [(1,), (3,), (4,)]


def test_an_emptied_folder_is_a_gap(local_sync):
    local_sync.copy("SELECT 1 AS n")
    local_sync.export("SELECT 2 AS n")
    bucket = local_sync.exports().bucket
    bucket.delete(bucket.names())
    assert "there is a gap" in local_sync.attempt("SELECT 3 AS n").error


def test_pruning_takes_unfinished_exports_and_nobody_elses_files(local_sync):
    old = local_sync.export("SELECT 1 AS n", days_ago(20))
    folder = Path(str(local_sync.exports()))
    (folder / old / "manifest.json").unlink()
    (folder / "notes.txt").touch()
    assert local_sync.run(export=False).imported_ids == ()
    new = local_sync.export("SELECT 2 AS n")
    assert {path.name for path in folder.iterdir()} == {new, "notes.txt"}


def test_a_clock_that_is_behind_does_not_hide_an_export(local_sync):
    local_sync.copy("SELECT 1 AS n", method="replace")
    local_sync.export("SELECT 2 AS n", days_ago(1), method="replace")
    local_sync.run(export=False)
    assert local_sync.rows() == [(2,)]


def test_an_export_that_is_overtaken_runs_again(local_sync):
    exports, queries = local_sync.exports(), ["SELECT 'fresh' AS state", "SELECT 'stale' AS state"]

    def write(folder):
        exported = local_sync.product.warehouse.export(queries.pop(), exports.bucket, folder)
        if queries:
            local_sync.copy("SELECT 'quick' AS state")
        return exported

    exports.add(write, Source("SELECT 'quick' AS state", ""), days_ago(1))
    assert local_sync.run(export=False).error is None
    assert local_sync.rows() == [("fresh",), ("quick",)]


def changed(**keys):
    def change(folder):
        file = folder / "manifest.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | keys))

    return change


def flip_a_bit(folder):
    (shard,) = folder.glob("*.parquet")
    content = bytearray(shard.read_bytes())
    content[len(content) // 2] ^= 1
    shard.write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (changed(rows=20001), "has 20001 rows, but 20000 arrived"),
        (changed(format=2, columns=None), "has stored format 2 and this release knows 1"),
        (changed(shards=["../other/part-0.parquet"]), "another folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "is damaged"),
        (lambda folder: next(folder.glob("*.parquet")).unlink(), "part-000000000000.parquet"),
        (flip_a_bit, "is damaged"),
    ],
)
def test_a_damaged_export_imports_nothing(local_sync, damage, message):
    export_id = local_sync.export(MANY)
    damage(Path(str(local_sync.exports()), export_id))
    assert message in local_sync.run(export=False).error
    assert local_sync.sql("SELECT to_regclass('{s}.t')") == [(None,)]
    assert local_sync.rows("pg_sync_imports") == []


@pytest.fixture
def gate(local_sync):
    """The table has the row 0, and an import stops at the row 10000 until this connection is closed."""
    local_sync.sql(
        "CREATE TABLE {s}.t (n bigint CHECK (n <> 10000 OR pg_advisory_xact_lock_shared(1) IS NOT NULL)); "
        "INSERT INTO {s}.t VALUES (0)"
    )
    with local_sync.database.connect() as connection:
        connection.execute("SELECT pg_advisory_lock(1)")
        yield connection


def wait_for_importers(gate, count):
    wait_until(lambda: gate.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone() == (count,))


@pytest.mark.parametrize(
    ("keys", "first"), [({}, 0), ({"method": "replace"}, 1), ({"method": "upsert", "key": "n"}, 0)]
)
def test_a_kill_in_mid_import_loses_and_doubles_nothing(local_sync, gate, keys, first):
    local_sync.export(MANY, **keys)
    with local_sync.start("--no-export") as importer:
        try:
            wait_for_importers(gate, 1)
            assert local_sync.rows() == [(0,)]  # a reader neither waits nor sees the half
        finally:
            importer.kill()
    gate.close()
    assert local_sync.run(export=False).imported_rows == 20_000
    assert local_sync.rows() == [(n,) for n in range(first, 20_001)]


def test_two_importers_at_once_import_once(local_sync, gate):
    local_sync.export(MANY)
    with local_sync.start("--no-export") as one, local_sync.start("--no-export") as other, gate:
        wait_for_importers(gate, 2)
        gate.close()
        outputs = [each.communicate()[0] for each in (one, other)]
    assert sorted(outputs) == [local_sync.line(0, rows) for rows in (0, 20_000)]
    assert local_sync.rows() == [(n,) for n in range(20_001)]


def test_importers_that_all_find_no_table_create_it_once(local_sync):
    local_sync.export(MANY, target_pg_table="{s}_new.t")
    with ThreadPoolExecutor(4) as threads:
        outcomes = list(threads.map(lambda _: local_sync.run(export=False), range(4)))
    assert [each.error for each in outcomes] == [None] * 4
    assert local_sync.sql("SELECT count(*) FROM {s}_new.t") == [(20_000,)]
