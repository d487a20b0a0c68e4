"""Append, replace and upsert, and what a failure leaves."""

from datetime import UTC, datetime

import pytest

KEYED = {"method": "upsert", "key": ["id"]}
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def rows(*pairs):
    return " UNION ALL ".join(f"SELECT {id_} AS id, {value} AS value" for id_, value in pairs)


def test_append_takes_each_export_once_and_in_order(sync):
    ids = tuple(sync.export(rows((n, n))) for n in (1, 2, 3))
    assert sync.take().imported_ids == ids
    again = sync.cli("--no-export")
    assert (again.exit_code, again.stdout) == (0, sync.line(0, 0))
    assert "rows: no new export in " in again.stderr
    assert sync.sql("SELECT id FROM {s}.t") == [(1,), (2,), (3,)]


def test_replace_takes_only_the_newest(sync):
    sync.copy(rows((1, 1)), method="replace")
    ids = [sync.export(rows((n, n)), method="replace") for n in (2, 3)]
    assert sync.run(export=False).imported_ids == (ids[1],)
    assert sync.run(export=False).imported_ids == ()
    assert sync.rows() == [(3, 3)]
    sync.copy(rows((4, 4)))  # after a change of method, the skipped export stays skipped
    assert sync.rows() == [(3, 3), (4, 4)]


def test_replace_keeps_indexes_grants_and_views(local_sync):
    sync = local_sync
    sync.copy(rows((1, 1)), method="replace")
    sync.sql("CREATE INDEX mine ON {s}.t (value); GRANT SELECT ON {s}.t TO PUBLIC; CREATE VIEW {s}.v AS TABLE {s}.t")
    sync.copy(rows((2, 2)), method="replace")
    assert sync.rows("v") == [(2, 2)]
    assert sync.sql("SELECT indexname FROM pg_indexes WHERE schemaname = '{s}' AND tablename = 't'") == [("mine",)]
    assert sync.sql("SELECT has_table_privilege('public', '{s}.t', 'SELECT')") == [(True,)]


def test_replace_refills_a_dropped_table(local_sync):
    local_sync.copy(rows((1, 1)), method="replace")
    local_sync.sql("DROP TABLE {s}.t")
    assert local_sync.run(export=False).imported_rows == 1
    assert local_sync.rows() == [(1, 1)]


@pytest.mark.parametrize(("clause", "error"), [("ON DELETE CASCADE", "use upsert"), ("DEFERRABLE", "None")])
def test_replace_never_harms_another_table(local_sync, clause, error):
    local_sync.copy(rows((1, 1)), method="replace", key="id")
    local_sync.sql(
        f"CREATE TABLE {{s}}.child (id bigint REFERENCES {{s}}.t {clause}); INSERT INTO {{s}}.child VALUES (1)"
    )
    assert error in str(local_sync.attempt(rows((1, 2)), method="replace").error)
    assert local_sync.rows("child") == [(1,)]


def test_upsert_applies_each_export_in_order(sync):
    for pairs in ([(1, 1), (2, 1), (3, 1)], [(2, 2), (3, "NULL"), (4, 2)], [(4, 3)]):
        sync.export(rows(*pairs), **KEYED)
    assert sync.take(**KEYED).imported_rows == 7
    assert sync.rows() == [(1, 1), (2, 2), (3, None), (4, 3)]


def test_upsert_needs_no_index_and_rewrites_only_what_changed(local_sync):
    sync = local_sync
    sync.sql("CREATE TABLE {s}.t (id int GENERATED ALWAYS AS IDENTITY, value json, note text DEFAULT 'new')")
    sync.sql("INSERT INTO {s}.t (value, note) VALUES ('1', 'mine'), ('1', 'mine')")
    sync.copy(rows((1, 1), (2, 2), (3, 3)), **KEYED)
    assert sync.rows() == [(1, 1, "mine"), (2, 2, "mine"), (3, 3, "new")]
    assert sync.sql("SELECT ctid::text FROM {s}.t WHERE id = 1") == [("(0,1)",)]
    sync.copy("SELECT 4 AS id", **KEYED)
    assert sync.rows()[-1] == (4, None, "new")


@pytest.mark.parametrize(
    ("query", "keys", "message"),
    [
        (rows((2, "'1'"), (3, "'abc'")), {}, "column value"),
        (rows((2, "NUMERIC '1.5'")), {"method": "replace"}, "column value"),
        (rows((2, 99999)), KEYED, "column value"),
        (rows((2, "NULL")), {"method": "replace"}, 'column "value"'),
        (rows((2, "CHR(0)")), {}, 'column "value" holds a NUL'),
        ("SELECT 2 AS id, 2 AS other", {"method": "replace"}, 'has no column "other"; it has id, value'),
        (rows((2, 1), (2, 2)), KEYED, "share a key: Key (id)=(2)"),
        (rows(("NULL", 1)), KEYED, 'column "id" is in the key'),
        (rows((2, 2)), KEYED | {"key": "sku"}, 'no column "sku"'),
        ("SELECT 1 AS id, 2 AS ID", {}, "two columns named 'ID'"),
        ("SELECT IF(n < 99999, n, ERROR('late')) AS id FROM UNNEST(GENERATE_ARRAY(1, 99999)) AS n", {}, "late"),
        ("DELETE FROM pricing_runs WHERE TRUE", {}, "read-only"),
        ("SELECT * FROM read_csv('sync.toml')", {}, "disabled"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(local_sync, query, keys, message):
    local_sync.sql("CREATE TABLE {s}.t (id int, value smallint NOT NULL)")
    local_sync.copy(rows((1, 1)))
    assert message in local_sync.attempt(query, **keys).error
    assert local_sync.rows() == [(1, 1)]
    assert len(local_sync.rows("pg_sync_imports")) == 1


def test_a_failed_import_is_tried_again(local_sync):
    local_sync.sql("CREATE TABLE {s}.t (id int)")
    assert local_sync.attempt(rows((1, 1))).error
    local_sync.sql("ALTER TABLE {s}.t ADD value int")
    assert local_sync.run(export=False).imported_rows == 1


def test_an_export_that_can_never_fit_is_skipped_on_request(local_sync):
    local_sync.sql("CREATE TABLE {s}.t (id int, value int)")
    bad = local_sync.export(rows((1, "'abc'")))
    assert (
        f"never took export {bad}, which is of the query before it was edited" in local_sync.attempt(rows((2, 2))).error
    )
    assert local_sync.cli("--no-export", "--skip", bad).exit_code == 0
    local_sync.copy(rows((3, 3)))
    assert local_sync.rows() == [(2, 2), (3, 3)]


def test_a_name_that_postgres_would_cut_is_refused(local_sync):
    assert "at most 63 bytes" in local_sync.attempt(f"SELECT 1 AS {'x' * 64}").error


def test_the_others_run_after_a_failure(sync):
    sync.sql("CREATE TABLE {s}.t (id date, value int)")
    sync.configure(
        {"name": "bad_query", "query": "SELECT * FROM absent"},
        {"name": "bad_value", "query": rows((1, 1))},
        {"name": "good", "query": rows((1, 1)), "target_pg_table": "{s}_new.t"},
    )
    result = sync.cli()
    assert result.exit_code == 1
    assert result.stdout.splitlines(keepends=True) == [
        f"name=bad_query status=failed exported=0 imported=0 table={sync.schema}.t\n",
        sync.line(1, 0, "bad_value", "failed"),
        sync.line(1, 1, "good", table="{s}_new.t"),
    ]
    assert "pg-sync failed: bad_value: " in result.stderr
    assert sync.sql("TABLE {s}_new.t") == [(1, 1)]


def test_sales_and_sales_v2_do_not_touch_each_other(sync):
    sync.configure(
        {"name": "sales", "query": rows((1, 1)), "target_pg_table": "{s}.sales"},
        {"name": "sales_v2", "query": rows((2, 2)), "target_pg_table": "{s}.sales_v2"},
    )
    assert sync.run(only="sales_v2", import_=False, now=LONG_AGO).error is None
    assert sync.cli("--only", "sales").stdout == sync.line(1, 1, "sales", table="{s}.sales")  # which prunes
    assert sync.cli("--no-export").exit_code == 0
    assert (sync.rows("sales"), sync.rows("sales_v2")) == ([(1, 1)], [(2, 2)])


def test_a_user_with_only_the_documented_rights(local_sync):
    sync = local_sync
    sync.copy(rows((1, 1)), method="replace")
    sync.sql(
        "CREATE ROLE {s} LOGIN PASSWORD 'p'; GRANT USAGE ON SCHEMA {s} TO {s}; "
        "GRANT SELECT, INSERT ON {s}.pg_sync_imports TO {s}; GRANT INSERT, DELETE ON {s}.t TO {s}"
    )
    sync.configure(
        {"query": rows((2, 2)), "method": "replace"}, db=sync.database._asdict() | {"user": "{s}", "password": "p"}
    )
    assert sync.run().error is None
    assert sync.rows() == [(2, 2)]
