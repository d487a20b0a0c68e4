SELECT
  service_code,
  region_code,
  usage_type,
  operation,
  starting_range,
  ending_range,
  price_per_unit,
  currency,
  unit,
  description,
  sku
FROM aws_usage_prices_as_of(@day)
WHERE ${only}
ORDER BY ${order}, starting_range, price_per_unit
LIMIT @most
