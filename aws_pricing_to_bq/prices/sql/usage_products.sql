SELECT service_code, region_code, sku, usage_type, operation, unit, attributes
FROM aws_usage_prices_as_of(@as_of)
WHERE usage_type IS NOT NULL
