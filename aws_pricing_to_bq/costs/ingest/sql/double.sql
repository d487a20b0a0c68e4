-- Parquet holds amounts as doubles. Past 15 digits, only the shortest text gives the number that AWS meant.
CASE
  WHEN ${value} IS NULL THEN NULL
  WHEN abs(${value}) < 1e5 THEN ${value}::DECIMAL(18, 10)::DECIMAL(38, 18)
  ELSE TRY_CAST(TRY_CAST(${value}::VARCHAR AS DECIMAL(38, 10)) AS DECIMAL(38, 18))
END
