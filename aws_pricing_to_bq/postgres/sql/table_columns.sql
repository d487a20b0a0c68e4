SELECT
  attname,
  CASE
    WHEN atttypid IN ('json'::regtype, 'jsonb'::regtype) THEN 'json'
    WHEN typcategory = 'S' THEN 'text'
    ELSE 'other'
  END,
  attidentity = 'a'
FROM pg_attribute
JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
