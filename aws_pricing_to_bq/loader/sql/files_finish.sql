UPDATE offer_file_periods AS periods
SET closed_because = IF(periods.valid_to = @day, files.closed_because, NULL)
FROM ${files} AS files
WHERE periods.service_code = files.service_code
  AND periods.region_code = files.region_code
  AND periods.offer_type = files.offer_type
  AND periods.valid_to >= @day
  AND NOT periods.is_archived;

DELETE FROM aws_pricing_versions AS versions
WHERE EXISTS (
  SELECT 1
  FROM ${files} AS files
  WHERE files.service_code = versions.service_code
    AND files.region_code = versions.region_code
    AND files.offer_type = versions.offer_type
);

INSERT INTO aws_pricing_versions (
  service_code, region_code, offer_type, version, publication_date, loaded_at, source_url,
  includes_reserved, reader_revision, row_count
)
SELECT
  service_code, region_code, offer_type, version, publication_date, @started_at, source_url,
  includes_reserved, reader_revision, row_count
FROM ${files}
WHERE file IS NOT NULL
