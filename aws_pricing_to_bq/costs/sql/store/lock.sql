-- Opens the transaction. A second run collides here, and plans again.
DELETE FROM cur_format WHERE FALSE;

SELECT IF(
  COALESCE(MAX(generation), 0) = @generation OR MAX(run_id) = @run_id, 0, ERROR('conflict: another run loaded first')
)
FROM cur_format;

DELETE FROM cur_format WHERE TRUE;

INSERT INTO cur_format (format_version, generation, run_id, layout, preferences, price_generation)
VALUES (@format_version, @generation + 1, @run_id, @layout, @preferences, @price_generation)
