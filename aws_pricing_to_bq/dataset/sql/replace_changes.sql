-- Writes the change feed anew for the offer files and days in ${touched}.
DELETE FROM aws_pricing_changes AS changes
WHERE change_date BETWEEN @first_day AND @last_day
  AND ${where}
  AND EXISTS (
    SELECT 1
    FROM (${touched}) AS touched
    WHERE touched.service_code = changes.service_code
      AND touched.region_code = changes.region_code
      AND touched.offer_type = changes.offer_type
      AND touched.change_date = changes.change_date
  );

INSERT INTO aws_pricing_changes (${columns})
SELECT ${columns} FROM (${described})
