-- The lock ends with the transaction, so a killed run leaves none.
UPDATE ${table} SET locked_at = CURRENT_TIMESTAMP() WHERE TRUE;

SELECT IF(
  (${is_unchanged}) AND (SELECT COALESCE(MAX(format_version), 0) FROM ${table}) <= ${version},
  0,
  ERROR('conflict: another run wrote first')
)
