-- On BigQuery a transaction that only inserts takes no lock; this one does.
DELETE FROM pricing_format WHERE FALSE;

SELECT IF(COUNT(*) = 0, 0, ERROR('conflict: another run set the warehouse up')) FROM pricing_format;

INSERT INTO pricing_format (format_version) VALUES (@format_version)
