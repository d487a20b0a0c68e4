SELECT service_code, region_code, sku, usage_type, operation, attributes
FROM aws_usage_prices_as_of(@day)
WHERE ${only}
  AND REGEXP_REPLACE(LOWER(usage_type), @region_prefix, '') IN (SELECT name FROM UNNEST(@usage_types) AS name)
