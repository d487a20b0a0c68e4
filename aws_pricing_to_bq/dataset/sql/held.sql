SELECT
  (SELECT MAX(snapshot_date) FROM pricing_snapshots) AS snapshot_date,
  COALESCE(SUM(row_count), 0) AS prices,
  COUNT(DISTINCT service_code) AS services,
  COUNT(DISTINCT region_code) AS regions
FROM offer_file_periods
WHERE valid_to = DATE '9999-12-31' AND ${where}
