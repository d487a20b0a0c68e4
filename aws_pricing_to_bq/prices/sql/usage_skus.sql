-- Reads only narrow columns, so that the prices and attributes of these SKUs alone are read next.
SELECT DISTINCT sku
FROM aws_product_history
WHERE valid_from <= @as_of AND @as_of < valid_to
  AND REGEXP_REPLACE(LOWER(usage_type), @region_prefix, '') IN (SELECT name FROM UNNEST(@usage_types) AS name)
