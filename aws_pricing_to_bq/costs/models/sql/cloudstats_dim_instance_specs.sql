-- Grain: one row per instance size in the price list of any day. EC2's description wins over another service's.
WITH described AS (
  SELECT
    ${instance_spec} AS instance_spec,
    instance_type AS name,
    service_code,
    valid_to,
    CAST(memory_gib AS BIGNUMERIC) AS memory_gib,
    vcpus AS vcpu,
    gpu,
    storage,
    network,
    processor AS processor_name
  FROM aws_instance_types
)

SELECT
  *,
  ${processor_vendor} AS processor_vendor,
  ${processor_line} AS processor_line,
  REGEXP_EXTRACT(instance_spec, r'^[a-z]+\d*') AS compute_class
FROM described
WHERE instance_spec IS NOT NULL
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY instance_spec ORDER BY vcpu IS NULL, service_code != 'AmazonEC2', valid_to DESC, name, processor_name
) = 1
