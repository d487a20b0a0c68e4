EXISTS (
  SELECT 1
  FROM ${files} AS chosen
  WHERE chosen.service_code = history.service_code
    AND chosen.region_code = history.region_code
    AND chosen.offer_type = history.offer_type
)
