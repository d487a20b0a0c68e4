SELECT snapshot_date, generation, run_id, scope FROM pricing_snapshots ORDER BY generation
