-- The first day that a load may yet record: one that began before midnight keeps its day.
SELECT COALESCE(MIN(ingestion_date), @today) AS first_day
FROM pricing_runs
WHERE status = 'running' AND started_at >= @dead_before AND ingestion_date < @today
