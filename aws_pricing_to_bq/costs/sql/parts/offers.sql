-- Grain: one row per instance SKU and commitment on offer on the given day.
SELECT
  CAST(${day} AS DATE) AS price_date,
  service_code,
  region_code,
  sku,
  instance_type,
  usage_type,
  operation,
  term_type,
  offering,
  years,
  purchase_option,
  effective_hourly,
  currency
FROM aws_purchase_options_as_of(CAST(${day} AS DATE))
WHERE term_type != 'OnDemand' AND effective_hourly IS NOT NULL
