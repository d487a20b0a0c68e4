UPDATE {table} AS kept
SET ({columns}) = ROW({new_values})
FROM {incoming} AS incoming
WHERE ({old_key}) = ({new_key})
  -- Rows that have not changed are not rewritten. As text, because some types have no equality.
  AND ROW({old_values})::text <> ROW({new_values})::text
