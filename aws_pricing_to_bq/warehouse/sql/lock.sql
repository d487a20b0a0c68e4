-- Opens every transaction that writes periods. The lock ends with the transaction, so a killed run leaves none.
UPDATE pricing_format SET locked_at = CURRENT_TIMESTAMP() WHERE TRUE;

SELECT IF(COALESCE(MAX(generation), 0) = @generation, 0, ERROR('conflict: another run published first'))
FROM pricing_snapshots
