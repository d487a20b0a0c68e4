-- Other tables that a DELETE would reach: ON DELETE CASCADE, SET NULL or SET DEFAULT.
SELECT conrelid::regclass::text
FROM pg_constraint
WHERE confrelid = {oid} AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')
