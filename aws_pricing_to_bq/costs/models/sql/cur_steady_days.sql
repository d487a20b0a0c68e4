-- Grain: payer, day and SKU of on-demand usage that a commitment might cover. A commitment is paid for every hour,
-- so only the day's quietest hour is steady. A daily report cannot show that, and gives the whole day.
-- Idle reserved capacity is to be released, not committed to.
WITH kinds AS (
  SELECT kind_id, date_month, payer_account_id, currency_code, product_code, region_code, sku, usage_type, operation
  FROM cur_kinds
  WHERE date_month IN UNNEST(@line_months) AND charge_type = 'Usage' AND NOT is_free AND NOT has_private_rate
    AND (LOWER(pricing_unit) IN ('hrs', 'hour', 'hours') OR REGEXP_CONTAINS(usage_type, r'Lambda.*GB-Second|Fargate'))
    AND NOT REGEXP_CONTAINS(CONCAT(COALESCE(pricing_term, ''), ' ', COALESCE(usage_type, '')), r'Spot|Spt\b|Unused(?:Box|Ded)')
),

kind_hours AS (
  SELECT
    kind_id,
    date,
    MOD(DIV(UNIX_MICROS(usage_start), 3600000000), 24) AS hour_of_day,
    SUM(usage) AS usage,
    SUM(unblended_cost) AS unblended_cost,
    DIV(MAX(UNIX_MICROS(usage_end) - UNIX_MICROS(usage_start)), 1000000) AS seconds
  FROM cur_line_items
  WHERE date_month IN UNNEST(@line_months) AND kind_id IN (SELECT kind_id FROM kinds)
  GROUP BY ALL
),

hours AS (
  SELECT
    date_month, payer_account_id, currency_code, product_code, region_code, sku, usage_type, operation, date,
    hour_of_day,
    SUM(usage) AS hour_usage,
    SUM(unblended_cost) AS hour_cost,
    MAX(seconds) AS seconds
  FROM kind_hours
  JOIN kinds USING (kind_id)
  GROUP BY ALL
)

SELECT
  date_month, payer_account_id, currency_code, product_code, region_code, sku, usage_type, operation, date,
  SUM(hour_usage) AS usage,
  SUM(hour_cost) AS unblended_cost,
  CASE
    WHEN MAX(seconds) > 86400 THEN 0
    WHEN MAX(seconds) > 3600 OR (MAX(seconds) IS NULL AND MAX(hour_of_day) = 0) THEN SUM(hour_usage)
    WHEN COUNT(*) = 24 THEN MIN(hour_usage) * 24
    ELSE 0
  END AS steady_usage
FROM hours
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
