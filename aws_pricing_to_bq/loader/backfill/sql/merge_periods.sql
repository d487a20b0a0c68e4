-- The later of two periods that the new days have joined is now part of the earlier.
DELETE FROM ${periods} AS periods
WHERE periods.is_archived
  AND ${target_where}
  AND EXISTS (
    SELECT 1
    FROM (${extended}) AS extended
    WHERE extended.service_code = periods.service_code
      AND extended.region_code = periods.region_code
      AND extended.offer_type = periods.offer_type
      AND extended.digest = periods.digest
      AND extended.new_to = periods.valid_from
  )
