-- Grain: one row per instance SKU of a region that is sold on demand.
SELECT
  instances.*,
  rates.hourly,
  ROUND(rates.hourly * 730, 10) AS monthly,
  rates.currency
FROM aws_instances_as_of(as_of) AS instances
JOIN (${hourly_rates}) AS rates
  ON rates.service_code = instances.service_code
  AND rates.region_code = instances.region_code
  AND rates.sku = instances.sku
