SELECT COALESCE(MAX(generation), 0) FROM pricing_snapshots
