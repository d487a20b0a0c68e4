DELETE FROM cur_format WHERE TRUE;

INSERT INTO cur_format (format_version, generation, run_id, layout, preferences, price_generation, derived, locked_at)
VALUES (@format_version, @generation + 1, @run_id, @schema_hash, @preferences, @price_generation, @derived, CURRENT_TIMESTAMP())
