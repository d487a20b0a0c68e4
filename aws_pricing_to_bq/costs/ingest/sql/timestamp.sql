-- 01/04/24 would be cast to the year 1. Whether it means January or April cannot be told, so it is refused.
CASE
  WHEN ${value} LIKE '20__-%' THEN TRY_CAST(${value} AS TIMESTAMPTZ)
  WHEN regexp_matches(${value}, '^\s*20\d\d[-/]') THEN TRY_CAST(trim(${value}) AS TIMESTAMPTZ)
  WHEN regexp_matches(${value}, '\b20\d\d') THEN try_strptime(trim(${value}), [
    '%Y%m%dT%H%M%S.%gZ', '%Y%m%dT%H%M%SZ', '%Y.%m.%d', '%Y.%m.%d %H:%M:%S',
    '%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S',
    '%d-%b-%Y', '%d-%b-%Y %H:%M:%S', '%d %b %Y', '%d %b %Y %H:%M:%S', '%d %B %Y', '%d %B %Y %H:%M:%S',
    '%b %d, %Y', '%b %d, %Y %H:%M:%S', '%B %d, %Y', '%B %d, %Y %H:%M:%S'
  ])::TIMESTAMPTZ
END
