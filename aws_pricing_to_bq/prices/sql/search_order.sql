-- What an everyday name means comes first.
-- Words in the usage type say more than words elsewhere, and the plainest usage has the shortest name.
${everyday_rank},
IF(${is_named}, 0, 1),
${hits} DESC,
IF(capacity_status != 'Used', 1, 0),
LENGTH(REGEXP_REPLACE(LOWER(usage_type), @region_prefix, '')) NULLS LAST,
service_code,
REGEXP_REPLACE(LOWER(usage_type), @region_prefix, ''),
operation,
region_code,
sku
