"""`query` means on DuckDB what it means on BigQuery. The right values come from ZetaSQL's reference evaluator."""

import json
import random
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path

import pytest

from aws_pricing_to_bq.dataset.tables import PRICES
from aws_pricing_to_bq.errors import WarehouseError
from aws_pricing_to_bq.warehouse.schema import Column, Table
from tests.support.reference import comparable, evaluate, literal

LINES = Path(__file__).with_name("expressions.sql").read_text().splitlines()
EXPRESSIONS = [line for line in LINES if line and not line.startswith("--")]
TYPES = {"n": "INT64", "name": "STRING", "rate": "BIGNUMERIC", "usage": "BIGNUMERIC", "attributes": "JSON"}
TABLE = Table("t", "", tuple(Column(*each) for each in TYPES.items()), dataset=PRICES)
ROWS = [
    (1, "m7g.large", Decimal("0.0816"), Decimal(744), {"vCpu": "2"}),
    (2, "m7g.large", Decimal("0.0000166667"), Decimal("5000000000.5"), None),
    (3, "p5.48xlarge", Decimal("98.32"), Decimal(730), None),
    (4, None, None, Decimal(1), None),
]
PYTHON_TYPES = {
    **dict.fromkeys(["NUMERIC", "BIGNUMERIC"], Decimal),
    **dict.fromkeys(["TIMESTAMP", "DATETIME"], datetime),
    "INT64": int,
    "FLOAT64": float,
    "STRING": str,
    "BOOL": bool,
    "DATE": date,
}


@pytest.fixture(scope="module")
def local(make_product):
    product = make_product("duckdb", "http://127.0.0.1:9")
    product.cli("setup")
    product.warehouse.define([TABLE])
    for *values, attributes in ROWS:
        cells = [*map(literal, values), f"JSON '{json.dumps(attributes)}'" if attributes else "NULL"]
        product.warehouse.execute([f"INSERT INTO t VALUES ({', '.join(cells)})"])
    return product


def on_google(expression):
    """The type and the value. A BIGNUMERIC has the 18 decimals that DuckDB keeps."""
    tables = {"t": (TABLE.columns, [dict(zip(TYPES, row, strict=True)) for row in ROWS])} if " t" in expression else {}
    (row,) = evaluate(f"SELECT TYPEOF(x) AS type, x FROM (SELECT {expression} AS x)", tables)
    if row["type"] in ("FLOAT64", "ARRAY<FLOAT64>") and row["x"] is not None:
        return row["type"], list(map(float, row["x"])) if isinstance(row["x"], list) else float(row["x"])
    if "BIGNUMERIC" not in row["type"] or row["x"] is None:
        return row["type"], row["x"]
    with localcontext(prec=80, rounding=ROUND_HALF_UP):
        if isinstance(row["x"], list):
            return row["type"], [round(Decimal(each), 18) for each in row["x"]]
        return row["type"], round(Decimal(row["x"]), 18)


@pytest.mark.parametrize("line", EXPRESSIONS)
def test_expression(local, line):
    expression, _, is_refused = line.partition(" -- ")
    try:
        type_, expected = on_google(expression)
    except Exception as error:
        assert "OUT_OF_RANGE" in str(error) or "Could not cast literal" in str(error), "this is not valid GoogleSQL"
        is_refused = True
    if is_refused:
        with pytest.raises(WarehouseError):
            local.value(f"SELECT {expression}")
        return
    value = local.value(f"SELECT {expression}")
    assert comparable(value) == comparable(expected)
    element = type_.removeprefix("ARRAY<").removesuffix(">")
    for each in value if isinstance(value, list) else [value]:
        assert each is None or type(each) is PYTHON_TYPES.get(element, type(each))
        assert not isinstance(each, datetime) or bool(each.tzinfo) == (element == "TIMESTAMP")


def test_random_products_and_quotients_are_exact_to_the_last_decimal(local):
    randomly = random.Random(2)

    def number(most_digits):
        digits = randomly.randint(1, most_digits)
        return Decimal(randomly.randint(-(10**digits), 10**digits) or 1).scaleb(-randomly.randint(digits // 2, digits))

    pairs = [(number(18), number(18)) for _ in range(500)]
    with localcontext(prec=80, rounding=ROUND_HALF_UP):
        pairs = [(a, b) for a, b in pairs if abs(a / b) < 10**19]
        expected = [(round(a * b, 18), round(a / b, 18)) for a, b in pairs]
    cell = "CAST(SPLIT(pair, ' ')[OFFSET({})] AS BIGNUMERIC)".format
    rows = f"SELECT {cell(0)} AS a, {cell(1)} AS b, place FROM UNNEST(@pairs) AS pair WITH OFFSET AS place"
    sql = f"SELECT a * b AS product, a / b AS quotient FROM ({rows}) ORDER BY place"
    assert local.tuples(sql, pairs=[f"{a:f} {b:f}" for a, b in pairs]) == expected


def test_columns_are_named_as_on_bigquery(local):
    (row,) = local.query("SELECT COUNT(*), MAX(rate) / 2 AS Half, MIN(n), name FROM t WHERE n = 1 GROUP BY name")
    assert list(row) == ["f0_", "Half", "f1_", "name"]


def test_parameters_have_the_types_of_their_values(local):
    sql = "SELECT rate * @exact AS exact, rate * @rough AS rough, @n * @n AS n FROM t WHERE t.n = 1"
    assert local.tuples(sql, exact=Decimal("200.5"), rough=0.5, n=2**20) == [(Decimal("16.3608"), 0.0408, 2**40)]


def test_refusal_says_what_to_write_instead(local):
    assert "cast it to FLOAT64" in local.cli("query", "SELECT SQRT(rate) FROM t").stderr
    assert "division by zero" in local.cli("query", "SELECT rate / (n - 1) FROM t").stderr.lower()
