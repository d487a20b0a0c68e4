-- Grain: each archived file period, and each file's first recorded one.
SELECT
  service_code, region_code, offer_type, valid_from, valid_to, is_archived, version, row_count, size_bytes, source_url
FROM offer_file_periods
QUALIFY is_archived
  OR ROW_NUMBER() OVER (PARTITION BY service_code, region_code, offer_type, is_archived ORDER BY valid_from) = 1
ORDER BY valid_from
