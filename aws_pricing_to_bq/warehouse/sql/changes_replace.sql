DELETE FROM ${table} AS changes
WHERE EXISTS (
  SELECT 1
  FROM (${touched}) AS touched
  WHERE touched.service_code = changes.service_code
    AND touched.region_code = changes.region_code
    AND touched.offer_type = changes.offer_type
    AND touched.change_date = changes.change_date
);

INSERT INTO ${table} (${columns})
${changes}
