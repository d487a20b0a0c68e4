NOT EXISTS (
  SELECT 1
  FROM (
    SELECT files.file, stored.digest
    FROM (SELECT * FROM ${periods} WHERE ${where}) AS stored
    JOIN ${files} AS files USING (service_code, region_code, offer_type)
    WHERE stored.valid_to = DATE '9999-12-31'
  ) AS lasting
  WHERE lasting.file = fresh.file AND lasting.digest = fresh.digest
)
