-- A backfill adds days without a snapshot, so both are counted.
SELECT
  (SELECT COALESCE(MAX(generation), 0) * 1000000000 FROM pricing_snapshots)
  + (SELECT COALESCE(SUM(DATE_DIFF(valid_to, valid_from, DAY)), 0) FROM offer_file_periods WHERE is_archived)
  AS generation
