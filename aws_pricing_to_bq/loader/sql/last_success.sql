SELECT MAX(started_at) AS started_at FROM pricing_runs WHERE status = 'succeeded' AND started_at < @future
