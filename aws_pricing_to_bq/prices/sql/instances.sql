-- Grain: one row per instance SKU of a region. The services name the same facts differently.
SELECT
  service_code,
  region_code,
  sku,
  instance_type,
  SAFE_CAST(vcpus AS INT64) AS vcpus,
  SAFE_CAST(REGEXP_EXTRACT(REPLACE(memory, ',', ''), r'^[0-9.]+') AS NUMERIC) AS memory_gib,
  COALESCE(SAFE_CAST(gpus AS NUMERIC), 0) AS gpus,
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
  ${is_default} AS is_default,
  attributes
FROM (
  SELECT
    service_code,
    region_code,
    sku,
    ${instance_type} AS instance_type,
    COALESCE(JSON_VALUE(attributes, '$.vcpu'), JSON_VALUE(attributes, '$.vCpu')) AS vcpus,
    COALESCE(JSON_VALUE(attributes, '$.memory'), JSON_VALUE(attributes, '$.memoryGib')) AS memory,
    JSON_VALUE(attributes, '$.gpu') AS gpus,
    COALESCE(JSON_VALUE(attributes, '$.physicalProcessor'), JSON_VALUE(attributes, '$.physicalCpu')) AS processor,
    COALESCE(JSON_VALUE(attributes, '$.databaseEngine'), JSON_VALUE(attributes, '$.cacheEngine')) AS engine,
    operating_system,
    tenancy,
    software,
    license_model,
    capacity_status,
    market_option,
    usage_type,
    operation,
    attributes
  FROM product_periods
  WHERE valid_from <= @as_of AND @as_of < valid_to
    AND (${where})
    AND instance_type IS NOT NULL
    -- Fees, CPU credits and concurrency scaling name an instance type too.
    AND REGEXP_CONTAINS(COALESCE(product_family, 'Instance'), r'Instance|^Compute|^Dedicated Host')
    AND COALESCE(usage_type, '') NOT LIKE '%EBSOptimized%'
)
