-- Grain: one row per pay-as-you-go rate and stored period, with its product as it last was.
WITH products AS (
  SELECT service_code, region_code, sku, instance_type, usage_type, operating_system, attributes
  FROM aws_product_history
  QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, region_code, sku ORDER BY valid_from DESC) = 1
)

SELECT
  service_code, region_code, sku, instance_type, usage_type, operating_system, attributes,
  rate_code, valid_from, valid_to, is_archived, starting_range, ending_range, price_per_unit, currency, unit
FROM products
JOIN aws_rate_history AS rates USING (service_code, region_code, sku)
WHERE ${is_pay_as_you_go}
ORDER BY service_code, region_code, usage_type, sku, valid_from, starting_range, rate_code
