-- Grain: one row per instance SKU of a region.
WITH described AS (
  SELECT
    -- SageMaker adds the component to the type: ml.m5.large-Hosting.
    * REPLACE (REGEXP_REPLACE(instance_type, r'^(ml\.[^.]+\.[^-]+)-.*', r'\1') AS instance_type),
    COALESCE(JSON_VALUE(attributes, '$.databaseEngine'), JSON_VALUE(attributes, '$.cacheEngine')) AS engine,
    ${specifications}
  FROM aws_product_history
  WHERE ${days}
    AND (${is_instance_service})
    AND instance_type IS NOT NULL
    -- Fees, CPU credits and concurrency scaling name an instance type too.
    AND REGEXP_CONTAINS(COALESCE(product_family, 'Instance'), r'Instance|^Compute|^Dedicated Host')
    AND COALESCE(usage_type, '') NOT LIKE '%EBSOptimized%'
)

SELECT
  service_code,
  region_code,
  sku,
  instance_type,
  vcpus,
  memory_gib,
  COALESCE(SAFE_CAST(gpu AS NUMERIC), 0) AS gpus,
  -- processorArchitecture says "64-bit" of both. Where no processor is named, a g after the generation is Graviton.
  CASE
    WHEN REGEXP_CONTAINS(processor, r'Graviton|Apple|Grace') THEN 'arm64'
    WHEN REGEXP_CONTAINS(processor, r'Intel|AMD') THEN 'x86_64'
    WHEN service_code = 'AmazonRedshift' THEN NULL
    WHEN REGEXP_CONTAINS(instance_type, r'(^|\.)(a1|o[a-z][0-9]|[a-z]+[0-9]g[a-z]*)\.') THEN 'arm64'
    ELSE 'x86_64'
  END AS architecture,
  operating_system,
  engine,
  tenancy,
  software,
  license_model,
  capacity_status,
  market_option,
  usage_type,
  operation,
  (${is_default}) AS is_default,
  attributes
FROM described
