-- Grain: one row per instance SKU of a region that is sold on demand.
WITH instances AS (${instances}),

hourly_rates AS (
  SELECT service_code, region_code, sku, price_per_unit AS hourly, currency
  FROM rate_periods
  WHERE valid_from <= @as_of AND @as_of < valid_to
    AND (${where})
    AND term_type = 'OnDemand'
    AND ${is_hourly_rate}
)

SELECT instances.*, hourly, ROUND(hourly * 730, 10) AS monthly, currency
FROM instances
JOIN hourly_rates
  ON hourly_rates.service_code = instances.service_code
  AND hourly_rates.region_code = instances.region_code
  AND hourly_rates.sku = instances.sku
