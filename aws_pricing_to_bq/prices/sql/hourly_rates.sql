-- Grain: one row per SKU that is sold on demand by the hour.
SELECT service_code, region_code, sku, price_per_unit AS hourly, currency
FROM rate_periods
WHERE valid_from <= as_of AND as_of < valid_to
  AND term_type = 'OnDemand'
  AND ${is_hourly_rate}
