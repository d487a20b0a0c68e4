-- Grain: one row per price. Runs that overlapped left doubles, sometimes of two versions: the newer counts.
SELECT *
FROM (
  SELECT *
  FROM ${source}
  QUALIFY version = MAX(version) OVER (PARTITION BY service_code, region_code, offer_type)
)
QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, region_code, offer_type, rate_code ORDER BY ingested_at DESC) = 1
