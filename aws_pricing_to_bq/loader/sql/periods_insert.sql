INSERT INTO ${periods} (${columns})
SELECT ${columns}
FROM (${fresh}) AS fresh
WHERE ${only}
