-- Grain: one row per open period of the staged files.
SELECT files.file, stored.digest
FROM (SELECT * FROM ${periods} WHERE ${where}) AS stored
JOIN ${files} AS files USING (service_code, region_code, offer_type)
WHERE stored.valid_to = DATE '9999-12-31'
