-- Unlike to_regclass, this needs no right on the schema.
SELECT pg_class.oid
FROM pg_class
JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE nspname = {schema} AND relname = {name}
