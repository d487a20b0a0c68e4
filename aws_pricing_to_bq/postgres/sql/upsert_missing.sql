SELECT count(*)
FROM {incoming} AS incoming
WHERE NOT EXISTS (SELECT FROM {table} AS kept WHERE ({old_key}) = ({new_key}))
