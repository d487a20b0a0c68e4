-- Grain: one row per instance type that a service ever listed, as the last period of one of its SKUs describes it.
WITH types AS (
  SELECT MIN(sku) AS sku FROM aws_product_history WHERE instance_type IS NOT NULL GROUP BY service_code, instance_type
)

SELECT service_code, instance_type, valid_to, ${specifications}
FROM aws_product_history
WHERE instance_type IS NOT NULL AND sku IN (SELECT sku FROM types)
QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, instance_type ORDER BY valid_to DESC, region_code) = 1
