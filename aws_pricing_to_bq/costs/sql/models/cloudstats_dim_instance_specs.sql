-- Grain: one row per instance size in the price list of any day. EC2's description wins over another service's.
WITH types AS (
  SELECT service_code, instance_type, MIN(sku) AS sku
  FROM product_periods
  WHERE offer_type = 'service' AND instance_type IS NOT NULL
  GROUP BY 1, 2
),

described AS (
  SELECT
    ${instance_spec} AS instance_spec,
    instance_type AS name,
    service_code,
    valid_to,
    SAFE_CAST(
      REPLACE(REGEXP_EXTRACT(JSON_VALUE(attributes, '$.memory'), r'^[\d,]*\.?\d+'), ',', '') AS BIGNUMERIC
    ) AS memory_gib,
    SAFE_CAST(JSON_VALUE(attributes, '$.vcpu') AS INT64) AS vcpu,
    JSON_VALUE(attributes, '$.gpu') AS gpu,
    JSON_VALUE(attributes, '$.storage') AS storage,
    JSON_VALUE(attributes, '$.networkPerformance') AS network,
    JSON_VALUE(attributes, '$.physicalProcessor') AS processor_name
  FROM product_periods
  WHERE offer_type = 'service' AND sku IN (SELECT sku FROM types)
)

SELECT
  *,
  ${vendor} AS processor_vendor,
  ${line} AS processor_line,
  REGEXP_EXTRACT(instance_spec, r'^[a-z]+\d*') AS compute_class
FROM described
WHERE instance_spec IS NOT NULL
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY instance_spec ORDER BY vcpu IS NULL, service_code != 'AmazonEC2', valid_to DESC, name, processor_name
) = 1
