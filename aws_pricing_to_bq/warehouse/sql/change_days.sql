-- Grain: one row per offer file and day on which AWS added, republished or retired it.
-- A first load, a changed option and either side of a gap have no row.
SELECT
  later.service_code,
  later.region_code,
  later.offer_type,
  later.valid_from AS change_date,
  earlier.version AS old_version,
  later.version AS new_version,
  later.is_archived OR COALESCE(earlier.is_archived, FALSE) AS is_approximate,
  COALESCE(earlier.includes_reserved, TRUE) AND later.includes_reserved AS compares_reserved,
  COALESCE(earlier.reader_revision = later.reader_revision, TRUE) AS has_one_reader,
  CONCAT(',', COALESCE(earlier.unread_term_types, ''), ',', COALESCE(later.unread_term_types, ''), ',') AS unread
FROM offer_file_periods AS later
LEFT JOIN offer_file_periods AS earlier ON ${follows}
WHERE COALESCE(earlier.version != later.version, later.opened_because = 'added')
UNION ALL
SELECT service_code, region_code, offer_type, valid_to, version, NULL, is_archived, TRUE, TRUE, ''
FROM offer_file_periods AS earlier
WHERE closed_because = 'retired'
  AND NOT EXISTS (SELECT 1 FROM offer_file_periods AS later WHERE ${follows})
