-- Filling whatever the day lacks carries unchanged files forward without needing yesterday's partition.
NOT EXISTS (
  SELECT 1
  FROM (
    SELECT DISTINCT service_code, region_code, offer_type
    FROM aws_pricing_history
    WHERE ingestion_date = @day AND ${where}
  ) AS present
  WHERE present.service_code = files.service_code
    AND present.region_code = files.region_code
    AND present.offer_type = files.offer_type
)
