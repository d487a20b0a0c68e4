-- Reads only narrow columns, so that the prices and attributes of these SKUs alone are read next.
SELECT DISTINCT service_code, region_code, sku
FROM aws_product_history
WHERE valid_from <= @as_of AND @as_of < valid_to
  AND REGEXP_REPLACE(LOWER(usage_type), @prefixes, '') IN (SELECT name FROM UNNEST(@stems) AS name)
