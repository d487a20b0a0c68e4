-- Grain: one row per offer file that was ever loaded, with where @day falls among its periods.
SELECT
  service_code,
  region_code,
  offer_type,
  LOGICAL_OR(valid_from <= @day AND @day < valid_to) AS has_day,
  LOGICAL_OR(valid_from <= @day AND @day < valid_to AND is_archived) AS is_archived,
  LOGICAL_OR(valid_from <= @day AND @day < valid_to AND NOT includes_reserved AND reserved_count > 0) AS lacks_reserved,
  MAX(IF(valid_to <= @day, valid_to, NULL)) AS ended_on,
  MIN(IF(valid_from > @day, valid_from, NULL)) AS begins_on
FROM offer_file_periods
GROUP BY service_code, region_code, offer_type
