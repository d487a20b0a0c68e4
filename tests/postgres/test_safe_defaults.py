"""No default empties a table, fills it from another query, writes elsewhere unsaid, or waits for ever."""

import json
import os
import shutil
import stat
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from aws_pricing_to_bq.postgres.shards import copy_blocks
from tests.costs.reports import line, load, write
from tests.postgres.conftest import Sync

FAR_FUTURE = datetime(2037, 1, 1, tzinfo=UTC)


def numbers(count):
    return f"SELECT n FROM UNNEST(GENERATE_ARRAY(1, 500)) AS n WHERE n <= {count}"


def other_file(sync):
    other = Sync(sync.product, sync.database, sync.file.with_name("other.toml"))
    other.configure({})
    return other


def test_replace_takes_away_over_half_only_when_allowed(sync):
    sync.copy(numbers(500), method="replace")
    sync.copy(numbers(250), method="replace")
    for count in (0, 124):
        assert f"replace 250 rows with {count}; if that is" in sync.attempt(numbers(count), method="replace").error
    assert len(sync.rows()) == 250
    assert sync.cli("--allow-shrink").exit_code == 0 and len(sync.rows()) == 124
    sync.copy(numbers(0), method="replace", allow_shrink=True)
    assert sync.rows() == []


def test_dry_run_counts_and_checks_and_writes_nothing(sync):
    sync.configure({"query": f"{numbers(9)};", "method": "replace"})
    result = sync.cli("--dry-run")
    assert result.stdout == sync.line(9, 9) and f"would create {sync.schema}.t with 9 rows" in result.stderr
    assert (sync.exports().ids(), sync.sql("SELECT 1 FROM pg_tables WHERE schemaname = '{s}'")) == ([], [])
    sync.copy(numbers(9), method="replace")
    for query, code, words in (
        (numbers(8), 0, f"would replace the 9 rows of {sync.schema}.t with 8"),
        (numbers(0), 1, "--allow-shrink"),
        ("SELECT 1 AS other", 1, 'has no column "other"'),
    ):
        sync.configure({"query": query, "method": "replace"})
        result = sync.cli("--dry-run")
        assert (result.exit_code, words in result.stderr) == (code, True)
    assert (len(sync.rows()), len(sync.exports().ids())) == (9, 1)


@pytest.mark.parametrize("method", ["append", "replace"])
def test_two_files_with_one_name_never_take_each_others_rows(sync, method):
    private = other_file(sync)
    sync.copy("SELECT 'price' AS what", method=method)
    private.copy("SELECT 'bill' AS what", method=method)
    result = sync.cli("--no-export")
    assert result.exit_code == 0 and "of another query; if two files have" in result.stderr
    assert sync.cli().exit_code == private.cli().exit_code == 0
    assert (set(sync.rows()), set(private.rows())) == ({("price",)}, {("bill",)})
    assert "come from two files with different queries" in sync.take(method=method).error
    assert set(sync.rows()) == {("price",)}


def test_an_edited_query_and_an_export_without_one_are_imported_elsewhere(local_sync):
    elsewhere = other_file(local_sync)
    for n in (1, 2):
        local_sync.copy(f"SELECT {n} AS n")
        assert elsewhere.take().imported_rows == 1
    manifest = Path(str(local_sync.exports()), local_sync.export("SELECT 3 AS n"), "manifest.json")
    manifest.write_text(json.dumps({k: v for k, v in json.loads(manifest.read_text()).items() if k != "source"}))
    local_sync.copy("SELECT 4 AS n")
    assert elsewhere.take().imported_rows == 2
    assert local_sync.rows() == elsewhere.rows() == [(1,), (2,), (3,), (4,)]


def test_a_variable_that_redirects_the_import_is_named(local_sync):
    local_sync.configure({"query": "SELECT 1 AS n"})
    local_sync.product.variables |= {"PGDATABASE": local_sync.database.sibling().dbname, "PGUSER": "postgres"}
    result = local_sync.cli()
    assert f" database={local_sync.product.variables['PGDATABASE']} table=" in result.stdout
    assert "PGDATABASE overrules the file's db.dbname" in result.stderr and "PGUSER" not in result.stderr


@pytest.mark.parametrize(
    "tables",
    [
        "CREATE TABLE {s}.t (n bigint) PARTITION BY LIST (n); CREATE TABLE {s}.base PARTITION OF {s}.t DEFAULT",
        "CREATE TABLE {s}.base (n bigint); CREATE VIEW {s}.v AS TABLE {s}.base; CREATE VIEW {s}.t AS TABLE {s}.v",
    ],
    ids=["partition", "view"],
)
def test_replace_does_not_cascade_from_behind_its_table(local_sync, tables):
    local_sync.sql(f"{tables}; ALTER TABLE {{s}}.base ADD UNIQUE (n); INSERT INTO {{s}}.t VALUES (1)")
    local_sync.sql("CREATE TABLE {s}.child (n bigint REFERENCES {s}.base (n) ON DELETE CASCADE)")
    local_sync.sql("INSERT INTO {s}.child VALUES (1)")
    assert ".child through its foreign key" in local_sync.attempt(numbers(1), method="replace").error
    assert local_sync.rows("child") == [(1,)]


def test_a_wait_for_a_lock_is_told_and_ends(local_sync):
    local_sync.copy(numbers(1), lock_timeout="4s")
    with local_sync.database.connect() as holder, holder.transaction():
        holder.execute(f"LOCK TABLE {local_sync.schema}.t")
        result = local_sync.cli()
        assert f"waiting for a lock that is held by PostgreSQL process {holder.info.backend_pid}" in result.stderr
    assert result.exit_code == 1 and "raise lock_timeout" in result.stderr
    assert local_sync.run(export=False).imported_rows == 1


@pytest.mark.parametrize("key", ["dbname", "host", "user"])
@pytest.mark.parametrize(
    "text", ["postgresql://me:hush@127.0.0.1/app", "dbname=app password=hush", "me:hush@127.0.0.1"]
)
def test_a_password_inside_a_name_is_not_repeated(local_sync, key, text):
    local_sync.configure({"query": numbers(1)}, db=local_sync.database._asdict() | {key: text})
    result = local_sync.cli()
    assert result.exit_code == 1 and "password apart" in result.stderr and "hush" not in result.output


def test_wide_rows_go_in_small_blocks(local_sync):
    query = "SELECT n, REPEAT(TO_HEX(MD5(CAST(n AS STRING))), 3200) AS text FROM UNNEST(GENERATE_ARRAY(1, 4000)) AS n"
    local_sync.export(query)
    exports = local_sync.exports()
    blocks = copy_blocks(exports, exports.manifest(exports.ids()[0]), {})
    assert max(map(len, blocks)) < 5_000_000
    assert local_sync.run(export=False).imported_rows == 4000
    assert local_sync.sql("SELECT COUNT(*), MIN(length(text)) FROM {s}.t") == [(4000, 102_400)]


def test_a_clock_in_the_future_prunes_nothing_and_stops_no_later_import(sync):
    earlier = [
        sync.export("SELECT 1 AS n", method="replace"),
        sync.export("SELECT 1 AS n", FAR_FUTURE, method="replace"),
    ]
    assert sync.run(export=False).imported_ids == (earlier[1],) and sync.exports().ids() == earlier
    sync.copy("SELECT 2 AS n", method="replace")
    bucket = sync.exports().bucket
    bucket.delete(bucket.names())
    sync.copy("SELECT 3 AS n", method="replace")
    assert sync.rows() == [(3,)]


def test_nor_where_the_folder_has_the_same_wrong_clock(local_sync):
    first, folder = local_sync.export("SELECT 1 AS n"), Path(str(local_sync.exports()))
    for days in (0, 1):
        time = FAR_FUTURE + timedelta(days=days)
        for file in (folder / local_sync.export("SELECT 1 AS n", time)).iterdir():
            os.utime(file, (time.timestamp(),) * 2)
        local_sync.exports().prune(timedelta(days=14))
    assert first in local_sync.exports().ids()


def test_exports_are_closed_to_other_users_once_there_is_a_bill(local_sync, tmp_path):
    local_sync.export("SELECT 1 AS n")
    folder = Path(f"{local_sync.product.settings.duckdb_path}.exports")

    def open_to_others():
        return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & stat.S_IRWXO]

    assert open_to_others()
    load(local_sync.product, write(tmp_path / "bill.csv", [line()]))
    assert open_to_others() == []
    shutil.rmtree(folder)
    local_sync.copy("SELECT cost FROM cloudstats")
    assert open_to_others() == [] and local_sync.rows() == [(1,)]


def test_replace_does_not_empty_a_table_that_inherits(local_sync):
    local_sync.copy(numbers(2), method="replace")
    local_sync.sql("CREATE TABLE {s}.heir (x int) INHERITS ({s}.t); INSERT INTO {s}.heir VALUES (1, 1)")
    assert "heir, which inherits from it" in local_sync.attempt(numbers(3), method="replace").error
    assert local_sync.sql("SELECT x FROM {s}.heir") == [(1,)]


def test_an_integration_without_a_query_takes_no_export_that_is_for_another_table(local_sync):
    local_sync.copy(numbers(2))
    local_sync.configure({"target_pg_table": f"{local_sync.schema}.public"})
    result = local_sync.cli("--no-export")
    assert result.exit_code == 1 and "was made for a table t, not" in result.stderr
