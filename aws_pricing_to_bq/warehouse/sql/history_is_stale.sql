EXISTS (
  SELECT 1
  FROM ${files} AS stale
  WHERE stale.service_code = history.service_code
    AND stale.region_code = history.region_code
    AND stale.offer_type = history.offer_type
)
