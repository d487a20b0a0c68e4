SELECT
  run_id,
  IF(status = 'running' AND started_at < @dead_before, 'failed', status) AS status,
  rows_loaded AS `rows`,
  services_changed AS changed,
  services_skipped AS skipped,
  started_at
FROM pricing_runs
-- A run with a wrong clock would otherwise head the list for years.
ORDER BY started_at > @future, started_at DESC
LIMIT @most
