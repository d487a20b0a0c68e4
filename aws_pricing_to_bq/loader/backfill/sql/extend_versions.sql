-- A version that was still in effect at the last backfill has lasted longer.
UPDATE ${periods} AS periods
SET valid_to = files.valid_to${more}
FROM ${files} AS files
WHERE periods.service_code = files.service_code
  AND periods.region_code = files.region_code
  AND periods.offer_type = files.offer_type
  AND periods.valid_to = files.valid_from
  AND periods.is_archived
  AND ${target_where}
