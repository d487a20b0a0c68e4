-- Grain: one row per instance SKU of a region that is sold on demand.
SELECT instances.*, price_per_unit AS hourly, ROUND(price_per_unit * 730, 10) AS monthly, currency
FROM aws_instances_as_of(@as_of) AS instances
JOIN aws_rate_history AS rates
  ON rates.service_code = instances.service_code
  AND rates.region_code = instances.region_code
  AND rates.sku = instances.sku
WHERE valid_from <= @as_of AND @as_of < valid_to AND is_on_demand_hour
