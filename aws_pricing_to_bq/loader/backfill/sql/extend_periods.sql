-- A period that touches the new days and has the same content grows over them.
-- With one on each side, the earlier grows over both.
UPDATE ${periods} AS periods
SET valid_from = LEAST(grown.first_day, grown.new_from), valid_to = GREATEST(grown.end_day, grown.new_to)
FROM (
  SELECT
    stored.service_code,
    stored.region_code,
    stored.offer_type,
    stored.digest,
    MIN(stored.valid_from) AS first_day,
    MAX(stored.valid_to) AS end_day,
    MIN(files.valid_from) AS new_from,
    MIN(files.valid_to) AS new_to
  FROM (SELECT * FROM ${periods} WHERE ${where}) AS stored
  JOIN ${files} AS files
    ON files.service_code = stored.service_code
    AND files.region_code = stored.region_code
    AND files.offer_type = stored.offer_type
  JOIN (${fresh}) AS fresh ON fresh.file = files.file AND fresh.digest = stored.digest
  WHERE stored.is_archived
    AND stored.valid_to >= files.valid_from
    AND stored.valid_from <= files.valid_to
  GROUP BY stored.service_code, stored.region_code, stored.offer_type, stored.digest
) AS grown
WHERE periods.service_code = grown.service_code
  AND periods.region_code = grown.region_code
  AND periods.offer_type = grown.offer_type
  AND periods.digest = grown.digest
  AND periods.valid_from = grown.first_day
  AND periods.is_archived
  AND ${target_where}
