SELECT count(*)
FROM {table} AS kept
JOIN {incoming} AS incoming ON ({old_key}) = ({new_key})
WHERE ROW({old_values})::text <> ROW({new_values})::text
