-- Grain: each file's last two recorded periods, oldest first. One of them began before today, if any did.
SELECT
  files.service_code,
  files.region_code,
  files.offer_type,
  files.valid_from,
  files.valid_to,
  files.version,
  files.source_url,
  files.includes_reserved,
  files.reader_revision,
  files.row_count,
  files.reserved_count,
  files.size_bytes,
  files.closed_because,
  versions.version IS NOT NULL AS has_version_row
FROM offer_file_periods AS files
LEFT JOIN (SELECT DISTINCT service_code, region_code, offer_type, version FROM aws_pricing_versions) AS versions
  ON versions.service_code = files.service_code
  AND versions.region_code = files.region_code
  AND versions.offer_type = files.offer_type
  AND versions.version = files.version
WHERE NOT files.is_archived
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY files.service_code, files.region_code, files.offer_type ORDER BY files.valid_from DESC
) <= 2
ORDER BY valid_from
