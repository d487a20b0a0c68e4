-- Grain: one row per product of a service's offer file and span of days in which it did not change.
SELECT
  service_code,
  region_code,
  sku,
  valid_from,
  valid_to,
  service_name,
  product_family,
  instance_type,
  usage_type,
  operation,
  operating_system,
  tenancy,
  software,
  license_model,
  capacity_status,
  market_option,
  attributes
FROM product_periods
WHERE offer_type = 'service'
