-- An instance's hardware, as columns, from `attributes`. The services name the same facts differently.
SAFE_CAST(COALESCE(JSON_VALUE(attributes, '$.vcpu'), JSON_VALUE(attributes, '$.vCpu')) AS INT64) AS vcpus,
SAFE_CAST(
  REGEXP_EXTRACT(
    REPLACE(COALESCE(JSON_VALUE(attributes, '$.memory'), JSON_VALUE(attributes, '$.memoryGib')), ',', ''), r'^[0-9.]+'
  ) AS NUMERIC
) * IF(REGEXP_CONTAINS(JSON_VALUE(attributes, '$.memory'), r'(?i)[0-9] *Ti?B'), 1024, 1) AS memory_gib,
JSON_VALUE(attributes, '$.gpu') AS gpu,
COALESCE(JSON_VALUE(attributes, '$.physicalProcessor'), JSON_VALUE(attributes, '$.physicalCpu')) AS processor,
JSON_VALUE(attributes, '$.storage') AS storage,
JSON_VALUE(attributes, '$.networkPerformance') AS network
