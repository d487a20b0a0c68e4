INSERT INTO pricing_snapshots (snapshot_date, generation, run_id, published_at, scope, is_unchanged)
VALUES (@day, @next_generation, @run_id, @started_at, @scope, @is_unchanged)
