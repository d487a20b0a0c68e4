UPDATE pricing_snapshots SET snapshot_date = @day WHERE snapshot_date > @day
