INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE
SELECT {columns}
FROM {incoming} AS incoming
WHERE NOT EXISTS (SELECT FROM {table} AS kept WHERE ({old_key}) = ({new_key}))
