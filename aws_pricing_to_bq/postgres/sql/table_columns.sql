SELECT attname, atttypid IN ('json'::regtype, 'jsonb'::regtype)
FROM pg_attribute
WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
