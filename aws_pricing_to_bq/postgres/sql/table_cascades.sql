-- Tables that a DELETE would reach by ON DELETE CASCADE, SET NULL or SET DEFAULT,
-- from the table itself, its partitions, or any table behind a view whose trigger does the deleting.
WITH RECURSIVE links (above, below) AS (
  SELECT inhparent, inhrelid FROM pg_inherits
  UNION ALL
  SELECT ev_class, refobjid
  FROM pg_rewrite
  JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid AND refclassid = 'pg_class'::regclass
),

emptied (relation) AS (
  SELECT {oid}::oid
  UNION
  SELECT below FROM links JOIN emptied ON above = relation
)

SELECT conrelid::regclass::text
FROM pg_constraint
WHERE confrelid IN (TABLE emptied)
  AND confdeltype IN ('c', 'n', 'd')
  -- A table that loses all its rows may refer to itself. One behind a view may have rows that the view hides.
  AND (conrelid NOT IN (TABLE emptied) OR {is_view})
