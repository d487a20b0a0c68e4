-- An id has 12 digits. A spreadsheet drops leading zeros, which can be put back, or rounds it to 1.11222E+11.
CASE
  WHEN strlen(${value}) = 12 AND TRY_CAST(${value} AS BIGINT) > 0 AND NOT contains(${value}, '.')
    AND NOT contains(${value}, ' ') THEN ${value}
  WHEN regexp_matches(${value}, '^\s*\d{7,11}\s*$') THEN lpad(trim(${value}), 12, '0')
  WHEN NOT regexp_matches(${value}, '^\s*\d+[.,]\d') THEN NULLIF(trim(${value}, ' '''), '')
END
