SELECT * FROM pricing_snapshots ORDER BY generation
