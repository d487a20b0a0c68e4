-- Grain: one row per line of the file that is not empty.
SELECT *, ${fields}
FROM (SELECT *${maps} FROM ${table})
WHERE ${is_filled}
