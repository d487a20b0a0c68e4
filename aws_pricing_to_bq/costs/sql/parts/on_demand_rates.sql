-- Grain: one row per on-demand rate of the bill's SKUs and span of days in which it had one price.
SELECT
  service_code, region_code, sku, rate_code, currency, valid_from, valid_to, price_per_unit,
  COALESCE(starting_range, 0) AS tier_start,
  ending_range AS tier_end
FROM rate_periods
WHERE term_type = 'OnDemand' AND price_per_unit IS NOT NULL AND sku IN (SELECT sku FROM cur_clean_kinds)
