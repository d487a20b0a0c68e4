-- Grain: one row per pay-as-you-go price or tier of a region.
SELECT
  products.service_code,
  products.service_name,
  products.region_code,
  products.sku,
  products.usage_type,
  products.operation,
  products.product_family,
  products.instance_type,
  products.operating_system,
  products.capacity_status,
  rates.offer_term_code,
  rates.starting_range,
  rates.ending_range,
  rates.price_per_unit,
  rates.currency,
  rates.unit,
  rates.description,
  products.attributes
FROM aws_product_history AS products
JOIN aws_rate_history AS rates
  ON rates.service_code = products.service_code
  AND rates.region_code = products.region_code
  AND rates.sku = products.sku
WHERE products.valid_from <= @as_of AND @as_of < products.valid_to
  AND rates.valid_from <= @as_of AND @as_of < rates.valid_to
  AND ${is_pay_as_you_go}
