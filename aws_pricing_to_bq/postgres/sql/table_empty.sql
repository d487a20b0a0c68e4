-- Not TRUNCATE, which would make readers wait, and show an empty table to those with an older snapshot.
DELETE FROM {table}
