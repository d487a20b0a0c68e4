-- Grain: one row per instance SKU of a region that is sold on demand.
SELECT
  instances.* EXCEPT (billed_sku, license_hourly, not_included),
  price_per_unit + license_hourly AS hourly,
  ROUND((price_per_unit + license_hourly) * 730, 10) AS monthly,
  currency,
  license_hourly,
  not_included
FROM (${whole_instances}) AS instances
JOIN aws_rate_history AS rates
  ON rates.service_code = instances.service_code
  AND rates.region_code = instances.region_code
  AND rates.sku = instances.billed_sku
WHERE valid_from <= @as_of AND @as_of < valid_to AND is_on_demand_hour
