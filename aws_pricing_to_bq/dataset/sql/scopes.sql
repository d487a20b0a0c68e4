-- Grain: one row per scope that a run has had, latest first.
SELECT scope, MAX(snapshot_date) AS snapshot_date
FROM pricing_snapshots
WHERE snapshot_date <= @day
GROUP BY scope
ORDER BY MAX(generation) DESC
