"""The analyzer watches every test on BigQuery, so it must be able to fail."""

import pytest


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT attributes FROM aws_pricing",
        "SELECT sku AS escape FROM aws_pricing_as_of(CURRENT_DATE())",
    ],
)
def test_sql_that_only_the_emulator_accepts_fails_a_test(cloud, sql):
    assert cloud.cli("setup").stdout == "setup ok\n"
    with pytest.raises(AssertionError, match="BigQuery would refuse this"):
        cloud.query(sql)
