-- a / b to about 15 digits, or NULL when b is 0. DuckDB has no decimal division, so MONEY_DIV
-- takes this estimate and adds the estimate of its exact remainder.
CAST(CAST(${a} AS FLOAT64) / NULLIF(CAST(${b} AS FLOAT64), 0) AS BIGNUMERIC)
