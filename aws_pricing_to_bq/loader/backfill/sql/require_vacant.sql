-- A backfill raises no generation, so this is what two of them, or one sent twice, collide on.
SELECT IF(COUNT(*) = 0, 0, ERROR('conflict: another run filled these days'))
FROM offer_file_periods AS stored
JOIN ${files} AS files USING (service_code, region_code, offer_type)
WHERE stored.valid_from < files.valid_to AND files.valid_from < stored.valid_to
