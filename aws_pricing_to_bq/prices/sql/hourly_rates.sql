-- Grain: one row per SKU that is sold on demand by the hour. Free hours are a tier with an end, or apply to other SKUs.
SELECT service_code, region_code, sku, price_per_unit AS hourly, currency
FROM rate_periods
WHERE valid_from <= as_of AND as_of < valid_to
  AND service_code IN (${services})
  AND term_type = 'OnDemand'
  AND ${is_hourly}
  AND ending_range IS NULL
  AND applies_to IS NULL
