-- Grain: one row per rate of an offer file and span of days in which it did not change.
SELECT
  service_code,
  region_code,
  offer_type,
  sku,
  rate_code,
  valid_from,
  valid_to,
  is_archived,
  term_type,
  offer_term_code,
  price_per_unit,
  currency,
  unit,
  starting_range,
  ending_range,
  description,
  applies_to,
  -- The unit is Hrs, Hours or hourly. Free hours are a tier with an end, or a term that applies to other SKUs.
  term_type = 'OnDemand' AND LOWER(unit) LIKE 'h%' AND ending_range IS NULL AND applies_to IS NULL AS is_on_demand_hour
FROM rate_periods
