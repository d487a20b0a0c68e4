-- Grain: one row per product that ever had the words. Where one is a whole usage type or an everyday name, only those.
WITH named AS (
  SELECT DISTINCT
    service_code,
    region_code,
    sku,
    CASE
      WHEN LOWER(usage_type) IN (SELECT word FROM UNNEST(@words) AS word) AND REGEXP_CONTAINS(usage_type, @prefix) THEN 0
      WHEN LOWER(REGEXP_REPLACE(usage_type, @prefix, '')) IN (SELECT word FROM UNNEST(@words) AS word) THEN 0
      WHEN ${everyday_rank} < @everyday_names THEN 0
      ELSE 1
    END AS distance
  FROM aws_product_history
  WHERE ${where}
)

SELECT service_code, region_code, sku
FROM named
QUALIFY distance = MIN(distance) OVER ()
LIMIT @limit
