-- The later of two periods that the new days have joined is now part of the earlier.
DELETE FROM ${periods} AS periods
WHERE periods.is_archived
  AND ${target_where}
  AND EXISTS (
    SELECT 1
    FROM (${stretched}) AS stretched
    WHERE stretched.service_code = periods.service_code
      AND stretched.region_code = periods.region_code
      AND stretched.offer_type = periods.offer_type
      AND stretched.digest = periods.digest
      AND stretched.new_to = periods.valid_from
  )
