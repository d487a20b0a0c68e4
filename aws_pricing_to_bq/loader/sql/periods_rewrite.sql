-- For --force: writes each open period anew and keeps only its first day, which undoes any edit by hand.
-- Until the last statement deletes them, the old rows are marked by an end before any beginning.
UPDATE ${periods} AS periods
SET valid_to = DATE '0001-01-01'
FROM ${files} AS files
WHERE periods.service_code = files.service_code
  AND periods.region_code = files.region_code
  AND periods.offer_type = files.offer_type
  AND periods.valid_to = DATE '9999-12-31'
  AND ${target_where};

INSERT INTO ${periods} (valid_from, ${columns})
SELECT COALESCE(marked.first_day, fresh.valid_from), ${columns}
FROM (${fresh}) AS fresh
LEFT JOIN (
  SELECT files.file AS marked_file, stored.digest AS marked_digest, MIN(stored.valid_from) AS first_day
  FROM (SELECT * FROM ${periods} WHERE ${where}) AS stored
  JOIN ${files} AS files USING (service_code, region_code, offer_type)
  WHERE stored.valid_to = DATE '0001-01-01'
  GROUP BY marked_file, marked_digest
) AS marked
  ON marked.marked_file = fresh.file AND marked.marked_digest = fresh.digest;

DELETE FROM ${periods} WHERE valid_to = DATE '0001-01-01' AND ${where}
