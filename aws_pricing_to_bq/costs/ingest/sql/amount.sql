-- DuckDB's dialect, like all here but cur, focus and line_cost. AWS writes 10 decimals, and the narrow cast is quick.
COALESCE(
  TRY_CAST(${value} AS DECIMAL(18, 10))::DECIMAL(38, 18),
  TRY_CAST(TRY_CAST(${value} AS DECIMAL(38, 10)) AS DECIMAL(38, 18))
)
