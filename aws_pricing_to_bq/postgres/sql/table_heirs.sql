-- A partition is a part of the table. A table that inherits has rows of its own.
SELECT inhrelid::regclass::text
FROM pg_inherits
JOIN pg_class ON pg_class.oid = inhrelid
WHERE inhparent = {oid} AND NOT relispartition
