-- Grain: day, kind of charge, account, resource name and tags.
WITH resources AS (
  SELECT
    resource_id,
    REGEXP_REPLACE(
      COALESCE(
        REGEXP_EXTRACT(
          resource_id, r'^arn:(?:[^:]*:){4}((?:loadbalancer|repository)(?:/[^/]+){1,2}|/?[^/:]+(?:[/:]/?[^/:]+)?)'
        ),
        resource_id
      ),
      r'(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}',
      '<uuid>'
    ) AS name
  FROM (SELECT DISTINCT resource_id FROM cur_line_items WHERE date_month IN UNNEST(@line_months))
  -- Instances and volumes come and go, so their ids give way to the name tag.
  WHERE NOT REGEXP_CONTAINS(resource_id, r'^(?:i|vol)-[0-9a-z]{8,17}$')
)

SELECT
  date_month,
  date,
  kind_id,
  account_id,
  account_name,
  IF(lines.resource_id IS NULL, NULL, COALESCE(resources.name, resource_label)) AS resource_name,
  ${tags}
  ${sums}
  DIV(MIN(UNIX_MICROS(usage_start)), 1000000) AS start_second,
  -- Fees end a second before midnight. A line without an end is for its day, or a reservation's for the month.
  COALESCE(
    DIV(MAX(UNIX_MICROS(usage_end)) + 1000000, 60000000) * 60,
    (UNIX_DATE(IF(LOGICAL_OR(charge_type = 'RIFee' AND NOT is_focus), LAST_DAY(MAX(date)), MAX(date))) + 1) * 86400
  ) AS end_second,
  COUNT(*) AS record_cnt
FROM cur_line_items AS lines
LEFT JOIN resources ON resources.resource_id = lines.resource_id
WHERE date_month IN UNNEST(@line_months)
GROUP BY ALL
