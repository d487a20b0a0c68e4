INSERT INTO pricing_snapshots (snapshot_date, generation, run_id, published_at, scope, is_unchanged)
VALUES (@day, @generation + 1, @run_id, @started_at, @scope, @is_unchanged)
