-- Every rule hangs on the type, so another letter case must not make it an unknown one.
CASE
  WHEN ${value} IN (${known}) THEN ${value}
  ELSE COALESCE(
    [${known}][list_position(${folded}, regexp_replace(lower(${value}), '[^a-z]', '', 'g'))],
    NULLIF(trim(${value}), '')
  )
END
