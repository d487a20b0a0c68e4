SELECT
  started_at,
  IF(status = 'running' AND started_at < @dead_before, 'failed', status) AS status,
  services_changed,
  services_skipped,
  rows_loaded,
  TIMESTAMP_DIFF(finished_at, started_at, SECOND) AS seconds,
  SUBSTR(error, 1, 1000) AS error
FROM pricing_runs
ORDER BY started_at > @future, started_at DESC
LIMIT @most
