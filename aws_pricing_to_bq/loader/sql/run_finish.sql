-- Also settles earlier runs that never finished. One that is in fact still alive overwrites that when it ends.
UPDATE pricing_runs
SET
  status = IF(run_id = @run_id, @status, 'failed'),
  error = IF(run_id = @run_id, @error, 'no outcome was recorded by the time a later run ended; it was probably killed'),
  finished_at = IF(run_id = @run_id, @finished_at, NULL),
  rows_loaded = IF(run_id = @run_id, @rows_loaded, NULL),
  services_changed = IF(run_id = @run_id, @changed, NULL),
  services_skipped = IF(run_id = @run_id, @skipped, NULL),
  files_failed = IF(run_id = @run_id, @failed, NULL),
  files_retired = IF(run_id = @run_id, @retired, NULL),
  bytes_downloaded = IF(run_id = @run_id, @downloaded_bytes, NULL),
  peak_memory_mb = IF(run_id = @run_id, @peak_memory_mb, NULL)
WHERE run_id = @run_id OR (status = 'running' AND started_at < @started_at)
