-- Grain: one row per period that has grown over the new days.
SELECT
  files.file,
  stored.service_code,
  stored.region_code,
  stored.offer_type,
  stored.digest,
  files.valid_to AS new_to
FROM (SELECT * FROM ${periods} WHERE ${where}) AS stored
JOIN ${files} AS files
  ON files.service_code = stored.service_code
  AND files.region_code = stored.region_code
  AND files.offer_type = stored.offer_type
WHERE stored.is_archived
  AND stored.valid_from <= files.valid_from
  AND files.valid_from < stored.valid_to
