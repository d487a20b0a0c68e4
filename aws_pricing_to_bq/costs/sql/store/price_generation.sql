-- A backfill adds periods without a snapshot, so both are counted.
SELECT
  (SELECT COALESCE(MAX(generation), 0) * 1000000000 FROM pricing_snapshots)
  + (SELECT COUNT(*) FROM offer_file_periods) AS generation
