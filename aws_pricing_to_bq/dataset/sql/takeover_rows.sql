-- Grain: one row per price. A run that crashed left files out of the last partition, and the live table has them.
-- Runs that overlapped left doubles, sometimes of two versions: the newer counts.
SELECT *
FROM (
  SELECT *
  FROM (
    SELECT ${columns} FROM aws_pricing_history WHERE ingestion_date = @day
    UNION ALL
    SELECT ${columns} FROM aws_pricing
  )
  QUALIFY version = MAX(version) OVER (PARTITION BY service_code, region_code, offer_type)
)
QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, region_code, offer_type, rate_code ORDER BY ingested_at DESC) = 1
