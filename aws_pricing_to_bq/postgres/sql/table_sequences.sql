-- The sequences that number a column: as its identity, or through its default.
WITH numbered (column_number, sequence) AS (
  SELECT refobjsubid, objid
  FROM pg_depend
  WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = {oid} AND deptype = 'i'
  UNION
  SELECT adnum, refobjid
  FROM pg_attrdef
  JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid AND refclassid = 'pg_class'::regclass
  WHERE adrelid = {oid} AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%'
)

SELECT
  attname, nspname, relname, seqrelid, seqincrement > 0, seqmin, seqmax,
  has_schema_privilege(relnamespace, 'USAGE')
    AND has_sequence_privilege(seqrelid, 'SELECT')
    AND has_sequence_privilege(seqrelid, 'UPDATE')
    AND has_column_privilege(attrelid, attnum, 'SELECT')
FROM numbered
JOIN pg_sequence ON seqrelid = sequence
JOIN pg_class ON pg_class.oid = sequence
JOIN pg_namespace ON pg_namespace.oid = relnamespace
JOIN pg_attribute ON attrelid = {oid} AND attnum = column_number
WHERE atttypid IN ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype, 'numeric'::regtype)
