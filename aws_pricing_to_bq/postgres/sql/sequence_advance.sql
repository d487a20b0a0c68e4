-- Never backwards: a number that the sequence gave out may be in use elsewhere.
SELECT setval({oid}::oid::regclass, loaded.farthest::bigint)
FROM {sequence} AS state, (
  SELECT {farthest}({column}) AS farthest FROM {table} WHERE {column} BETWEEN {low} AND {high}
) AS loaded
WHERE loaded.farthest {beyond} state.last_value
