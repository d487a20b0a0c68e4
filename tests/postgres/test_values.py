"""Values arrive exact, from both warehouses."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from math import inf

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aws_pricing_to_bq.postgres.exports import Source
from aws_pricing_to_bq.postgres.values import as_text
from aws_pricing_to_bq.warehouse.duckdb import export as export_duckdb
from aws_pricing_to_bq.warehouse.export import Exported, Field

MOMENT = datetime(2026, 3, 1, 23, 30, 0, 123456, UTC)
# By column: the expression, and the type and value that PostgreSQL must end up with.
COLUMNS = {
    "whole": ("9223372036854775807", "bigint", 2**63 - 1),
    "big": ("NUMERIC '5000000000.000001'", "numeric", Decimal("5000000000.000001")),
    "small": ("NUMERIC '44.123456'", "numeric", Decimal("44.123456")),
    "tiny": ("BIGNUMERIC '-0.000000000000000017'", "numeric", Decimal("-17e-18")),
    "ratio": ("CAST('0.30000000000000004' AS FLOAT64)", "double precision", 0.1 + 0.2),
    "endless": ("CAST('-inf' AS FLOAT64)", "double precision", -inf),
    "flag": ("FALSE", "boolean", False),
    "word": ("'żółć'", "text", "żółć"),
    "raw": ("FROM_HEX('005cff')", "bytea", b"\0\\\xff"),
    "on_day": ("DATE '0001-01-01'", "date", date.min),
    "clock": ("TIME '23:59:59.000001'", "time without time zone", time(23, 59, 59, 1)),
    "wall": ("DATETIME '2026-03-01 23:30:00.123456'", "timestamp without time zone", MOMENT.replace(tzinfo=None)),
    "moment": ("TIMESTAMP '2026-03-02 01:30:00.123456+02'", "timestamp with time zone", MOMENT),
    "span": ("INTERVAL 90 MINUTE", "interval", timedelta(minutes=90)),
    "doc": (r"""PARSE_JSON('{"a": ["é\\n\\"", null, 1]}')""", "jsonb", {"a": ['é\n"', None, 1]}),
    "words": (r"""['a,b', '', 'NULL', '{"\\}']""", "text[]", ["a,b", "", "NULL", '{"\\}']),
    "amounts": ("[NUMERIC '1.5', NUMERIC '0']", "numeric[]", [Decimal("1.5"), 0]),
    "record": (
        "STRUCT(1 AS n, STRUCT(['x'] AS xs) AS inside, PARSE_JSON('[1]') AS j, TIMESTAMP '2026-03-01 00:00:00' AS t)",
        "jsonb",
        {"n": 1, "inside": {"xs": ["x"]}, "j": [1], "t": "2026-03-01T00:00:00Z"},
    ),
    "records": ("[STRUCT('a' AS k), STRUCT('b' AS k)]", "jsonb", [{"k": "a"}, {"k": "b"}]),
}
EVERY_TYPE = "SELECT " + ", ".join(f"{sql} AS {name}" for name, (sql, _, _) in COLUMNS.items())
TYPES = {name: type_ for name, (_, type_, _) in COLUMNS.items()}


def test_every_type_gets_a_real_column_and_its_exact_value(sync):
    sync.copy(f"-- a comment\n{EVERY_TYPE}; -- and another")
    assert sync.types() == TYPES
    assert sync.rows() == [tuple(value for _, _, value in COLUMNS.values())]
    assert sync.sql("SELECT big::text, small::text, tiny::text FROM {s}.t") == [
        ("5000000000.000001", "44.123456", "-0.000000000000000017")
    ]


def test_zero_rows_still_give_the_right_types(sync):
    sync.copy(f"SELECT * FROM ({EVERY_TYPE}) WHERE whole = 0")
    assert (sync.types(), sync.rows()) == (TYPES, [])


def test_a_null_of_any_type_stays_null_and_shifts_nothing(sync):
    names = [name for name, type_ in TYPES.items() if "[]" not in type_ and name != "records"]  # BigQuery has none
    maybe = ", ".join(f"IF(n = 2, {name}, NULL) AS {name}" for name in names)
    sync.copy(f"SELECT n, {maybe}, 'last' AS tail FROM ({EVERY_TYPE}), UNNEST([1, 2]) AS n ORDER BY n")
    assert sync.rows() == [(1, *[None] * len(names), "last"), (2, *(COLUMNS[name][2] for name in names), "last")]


def test_text_is_never_mistaken_for_anything_else(sync):
    texts = [None, "", " ", "NULL", "\\N", "\\.", "a\n\\.\nb", '"', "'", "a,b\tc", "\r\n", "C:\\new\\", "日本語 🙂"]
    spelled = ["CAST(NULL AS STRING)", *(repr(text) for text in texts[1:])]
    query = " UNION ALL ".join(f"SELECT {at} AS n, {text} AS middle, 'z' AS tail" for at, text in enumerate(spelled))
    sync.copy(query)
    assert sync.rows() == [(at, text, "z") for at, text in enumerate(texts)]
    sync.copy(f"SELECT middle FROM ({query})", name="alone", target_pg_table="{s}.alone")
    assert sorted(sync.rows("alone"), key=repr) == sorted(((text,) for text in texts), key=repr)


def test_a_record_keeps_every_digit(sync):
    sync.copy("SELECT STRUCT(BIGNUMERIC '5000000000.000000000001' AS price, NUMERIC '100' AS round) AS r")
    assert sync.sql("SELECT r::text FROM {s}.t") == [('{"price": 5000000000.000000000001, "round": 100}',)]


def test_an_existing_table_is_filled_by_name_and_casts(sync):
    sync.sql(
        "CREATE TABLE {s}.t (id serial, day timestamptz, amount numeric, n integer, tags jsonb, price text, "
        "at_utc timestamp, uid uuid, note text DEFAULT 'kept')"
    )
    sync.copy(
        "SELECT '00000000-0000-0000-0000-000000000001' AS uid, 7 AS AMOUNT, NUMERIC '40' AS n, ['a'] AS tags, "
        "BIGNUMERIC '0.00000001' AS price, DATE '2026-03-01' AS day, TIMESTAMP '2026-03-01 23:30:00.123456' AS at_utc"
    )
    ((*values, uid, note),) = sync.rows()
    assert values == [1, datetime(2026, 3, 1, tzinfo=UTC), 7, 40, ["a"], "0.00000001", MOMENT.replace(tzinfo=None)]
    assert (uid.int, note) == (1, "kept")


def test_a_table_of_bq2pg_gets_text_as_bigquerys_json_export_writes_it(sync):
    extra = {
        "counts": "[1, 20]",
        "noon": "TIMESTAMP '2026-03-01 12:00:00'",
        "tenth": "TIMESTAMP '2026-03-01 12:00:00.1'",
    }
    extra |= {"partial": "STRUCT(CAST(NULL AS STRING) AS a, FROM_HEX('ff') AS b, 0.5 AS c, TRUE AS d)"}
    expected = {
        "whole": "9223372036854775807",
        "flag": "false",
        "raw": "AFz/",
        "wall": "2026-03-01T23:30:00.123456",
        "moment": "2026-03-01 23:30:00.123456 UTC",
        "words": r"""["a,b","","NULL","{\"\\}"]""",
        "amounts": '["1.5","0"]',
        "record": '{"n":"1","inside":{"xs":["x"]},"j":[1],"t":"2026-03-01 00:00:00 UTC"}',
        "records": '[{"k":"a"},{"k":"b"}]',
        "counts": '["1","20"]',
        "noon": "2026-03-01 12:00:00 UTC",
        "tenth": "2026-03-01 12:00:00.1 UTC",
        "partial": '{"b":"/w==","c":0.5,"d":true}',
    }
    sync.sql(f"CREATE TABLE {{s}}.t ({', '.join(f'{name} text' for name in expected)})")
    sync.copy("SELECT " + ", ".join(f"{extra.get(name) or COLUMNS[name][0]} AS {name}" for name in expected))
    assert dict(zip(expected, *sync.rows(), strict=True)) == expected
    assert sync.sql("SELECT words::jsonb, moment::timestamptz FROM {s}.t") == [(COLUMNS["words"][2], MOMENT)]


@pytest.mark.parametrize("method", ["replace", "upsert"])
def test_names_that_need_quoting(sync, method):
    table = '"Odd ""50%s"" {a}.b"'
    for value in (1, 2):
        query = f"SELECT 1 AS `order`, {value} AS `Unit Price %`, 'x' AS `Größe`"
        sync.copy(query, target_pg_table=f"{{s}}.{table}", method=method, key="order")
    assert list(sync.types(table)) == ["order", "Unit Price %", "Größe"]
    assert sync.rows(table) == [(1, 2, "x")]


def test_parquet_as_bigquery_itself_writes_it(local_sync):
    """The emulator writes decimal128, and marks timestamps as UTC; BigQuery documents otherwise."""
    prices = ["9" * 38 + "." + "9" * 38, "-0." + "0" * 37 + "1", "0.0000166667", "0", "100", None]
    shard = pa.table(
        {
            "price": pa.array([price and Decimal(price) for price in prices], pa.decimal256(76, 38)),
            "seen": pa.array([MOMENT.replace(tzinfo=None)] * 6, pa.timestamp("us")),
        }
    )
    exports = local_sync.exports()

    def write(folder):
        with exports.bucket.workspace(folder) as workspace:
            pyarrow.parquet.write_table(shard, workspace / "part-0.parquet", store_schema=False)
        return Exported((Field("price", "BIGNUMERIC"), Field("seen", "TIMESTAMP")), 6)

    exports.add(write, Source("SELECT 1", ""), MOMENT)
    local_sync.configure({})
    assert local_sync.run(export=False).error is None
    assert local_sync.sql("SELECT price::text, seen FROM {s}.t") == [(price, MOMENT) for price in prices]


def test_what_only_duckdb_returns(local_sync):
    local_sync.copy(
        "SELECT SUM(n) AS total, NULL AS nothing, [1, NULL] AS holes, [[1], [2, 3]] AS ragged, (1, 'a') AS pair, "
        "CAST(NULL AS ARRAY<STRING>) AS absent, [CAST('nan' AS FLOAT64)] AS odd FROM UNNEST([1, 2]) AS n"
    )
    ((*values, (nan,)),) = local_sync.rows()
    assert values == [3, None, [1, None], [[1], [2, 3]], {"_field_1": 1, "_field_2": "a"}, None]
    assert nan != nan


def test_many_shards_and_batches(local_sync, monkeypatch):
    monkeypatch.setattr(export_duckdb, "GROUP_ROWS", 3_000)
    monkeypatch.setattr(export_duckdb, "GROUPS_PER_SHARD", 2)
    local_sync.copy("SELECT n, GENERATE_ARRAY(1, MOD(n, 4)) AS ns FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS n")
    exports = local_sync.exports()
    assert len(exports.manifest(exports.ids()[0]).shards) == 4
    assert local_sync.rows() == [(n, list(range(1, n % 4 + 1))) for n in range(1, 20_001)]


@given(st.data(), st.sampled_from([pa.decimal128(38, 9), pa.decimal128(38, 0), pa.decimal256(76, 38)]))
def test_any_decimal_is_written_exact_and_short(data, type_):
    limit = 10**type_.precision - 1
    units = data.draw(st.lists(st.integers(-limit, limit) | st.integers(-99, 99).map(lambda n: n * 10**type_.scale)))
    values = [Decimal(f"{each}e-{type_.scale}") for each in units]
    texts = as_text(Field("x", "BIGNUMERIC"), pa.array(values, type_)).to_pylist()
    assert list(map(Decimal, texts)) == values
    assert not [text for text in texts if "E" in text or ("." in text and text[-1] in "0.")]


@given(st.lists(st.none() | st.floats()))
def test_any_float_is_written_exact(values):
    texts = as_text(Field("x", "FLOAT64"), pa.array([1e10, *values], pa.float64())).to_pylist()
    assert texts[0] == "10000000000"
    assert repr([text and float(text) for text in texts[1:]]) == repr(values)


def test_a_recursive_query(sync):
    sync.copy("WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 2) SELECT n FROM r")
    assert sync.rows() == [(1,), (2,)]


def test_postgres_reads_any_array_back(postgres):
    texts = st.none() | st.text('ab ,{}"\\\n\tNULé')

    @given(st.lists(st.none() | st.lists(texts), min_size=1))
    def check(arrays):
        column = pa.array([["cut off"], *arrays], pa.list_(pa.string())).slice(1)
        written = as_text(Field("x", "ARRAY", (Field("", "STRING"),)), column).to_pylist()
        read = connection.execute("SELECT x::text[] FROM unnest(%s::text[]) AS x", [written])
        assert [array for (array,) in read] == arrays

    with postgres.connect() as connection:
        check()
