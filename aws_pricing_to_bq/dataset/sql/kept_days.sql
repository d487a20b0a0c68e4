-- Grain: one row per day of history that HISTORY_RETENTION_DAYS keeps.
SELECT DISTINCT snapshot_date
FROM pricing_snapshots
WHERE UNIX_DATE(snapshot_date) > COALESCE(
  (SELECT UNIX_DATE(MAX(snapshot_date)) FROM pricing_snapshots)
    - (SELECT MAX(history_retention_days) FROM pricing_format),
  0
)
