-- Grain: one row per service's offer file and day on which a load looked at it:
-- the run's filters let the file in, and the run could read it. `Scope` in scope.py writes this JSON.
WITH runs AS (
  SELECT
    snapshot_date,
    COALESCE(JSON_VALUE_ARRAY(scope, '$.services'), []) AS services,
    COALESCE(JSON_VALUE_ARRAY(scope, '$.regions'), []) AS regions,
    ARRAY(
      SELECT JSON_VALUE(offer, '$[0]')
      FROM UNNEST(JSON_QUERY_ARRAY(scope, '$.unread_offers')) AS offer
      WHERE JSON_VALUE(offer, '$[1]') = 'service'
    ) AS unread_services,
    ARRAY(
      SELECT CONCAT(JSON_VALUE(file, '$[0]'), '/', JSON_VALUE(file, '$[1]'))
      FROM UNNEST(JSON_QUERY_ARRAY(scope, '$.unread_files')) AS file
      WHERE JSON_VALUE(file, '$[2]') = 'service'
    ) AS unread_files
  FROM pricing_snapshots
)

SELECT DISTINCT service_code, region_code, snapshot_date
FROM offer_file_periods
CROSS JOIN runs
WHERE offer_type = 'service' AND NOT is_archived
  AND valid_from <= snapshot_date AND snapshot_date < valid_to
  AND (ARRAY_LENGTH(services) = 0 OR service_code IN UNNEST(services))
  AND (ARRAY_LENGTH(regions) = 0 OR region_code IN UNNEST(regions))
  AND service_code NOT IN UNNEST(unread_services)
  AND CONCAT(service_code, '/', region_code) NOT IN UNNEST(unread_files)
