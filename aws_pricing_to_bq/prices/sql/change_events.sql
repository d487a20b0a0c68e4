-- Grain: one row per event. Each change is in exactly one.
WITH changes AS (
  SELECT
    change_date, change_type, service_code, region_code, term_type, percent, is_approximate, operating_system,
    instance_type,
    usage_type AS listed_usage_type,
    REGEXP_REPLACE(usage_type, @prefix, '') AS bare_usage_type,
    -- m7g of m7g.large, db.r6g of db.r6g.large, r6g of r6g.large.search
    REGEXP_EXTRACT(instance_type, r'^(?:(?:db|cache|ml)\.)?[^.]+') AS family,
    old_version IS NULL OR new_version IS NULL AS is_whole_file,
    CASE
      WHEN change_type != 'repriced' THEN NULL
      WHEN percent IS NULL THEN IF(old_price = 0 AND new_price > 0, 'no longer free', 'priced in another way')
      WHEN new_price < old_price THEN 'cut'
      WHEN new_price > old_price THEN 'raised'
      ELSE 'has other tiers'
    END AS move
  FROM ${feed}
  WHERE ${where}
),

-- A whole region that comes or goes is one event, and so is a service's other usage.
grouped AS (
  SELECT
    *,
    IF(change_type = 'repriced', COALESCE(family, bare_usage_type), IF(is_whole_file, NULL, family)) AS subject,
    IF(change_type = 'repriced', term_type, NULL) AS repriced_term
  FROM changes
)

SELECT
  change_date, change_type, service_code, subject, move,
  COUNT(*) AS rates,
  COUNT(DISTINCT region_code) AS regions,
  MIN(region_code) AS region_code,
  COUNT(DISTINCT instance_type) AS sizes,
  MIN(instance_type) AS instance_type,
  COUNT(DISTINCT bare_usage_type) AS usage_types,
  MIN(bare_usage_type) AS usage_type,
  IF(MIN(listed_usage_type) = MAX(listed_usage_type), MIN(listed_usage_type), NULL) AS only_usage_type,
  COUNT(DISTINCT operating_system) AS systems,
  MIN(operating_system) AS operating_system,
  MIN(term_type) AS term_type,
  LOGICAL_OR(term_type = 'OnDemand') AS has_on_demand,
  MIN(percent) AS min_percent,
  MAX(percent) AS max_percent,
  LOGICAL_OR(is_approximate) AS is_approximate
FROM grouped
GROUP BY change_date, change_type, service_code, subject, move, repriced_term, is_whole_file
ORDER BY rates DESC, service_code, subject, move, repriced_term, is_whole_file
