-- Grain: one of the last three months, payer, instance SKU and commitment, at the prices of the month's last day
-- with usage. Steady usage is what ran in every hour of every day. Both sides are before contract discounts.
WITH offers AS (${offers}),

-- The latest day is still arriving, so it cannot show what is steady.
periods AS (
  SELECT
    payer_account_id,
    date_month,
    MIN(date) AS first_day,
    IF(MAX(date) = LAST_DAY(date_month), MAX(date), DATE_SUB(MAX(date), INTERVAL 1 DAY)) AS last_day
  FROM cloudstats
  WHERE NOT is_unused_commitment AND date BETWEEN date_month AND LAST_DAY(date_month)
  GROUP BY payer_account_id, date_month
),

floors AS (
  SELECT
    days.payer_account_id, days.date_month, currency_code, sku, usage_type, operation,
    COUNT(*) AS day_count,
    IF(COUNT(*) > DATE_DIFF(MAX(last_day), MIN(first_day), DAY), MIN(steady_usage), 0) AS daily_hours
  FROM cur_steady_days AS days
  JOIN periods ON periods.date_month = days.date_month
    AND periods.payer_account_id IS NOT DISTINCT FROM days.payer_account_id
  WHERE date BETWEEN first_day AND last_day
  GROUP BY 1, 2, 3, 4, 5, 6
),

-- A union, since a join would lose the groups whose key has a missing part.
used AS (
  SELECT
    payer_account_id, date_month, currency_code, sku, usage_type, operation,
    MAX(day_count) AS day_count,
    MAX(daily_hours) AS daily_hours,
    SUM(usage) AS usage,
    SUM(cost) AS cost
  FROM (
    SELECT *, NULL AS usage, NULL AS cost FROM floors
    UNION ALL
    SELECT
      payer_account_id, daily.date_month, currency_code, sku, usage_type, operation, 0, 0, usage, unblended_cost
    FROM cur_daily AS daily
    JOIN cur_kinds USING (kind_id)
    WHERE kind_id IN (SELECT kind_id FROM cur_clean_kinds WHERE pricing_regime = 'OnDemand' AND NOT is_free)
  )
  GROUP BY 1, 2, 3, 4, 5, 6
),

keyed_offers AS (
  SELECT offers.*, match_key
  FROM offers
  CROSS JOIN UNNEST([sku, CONCAT(usage_type, ' ', COALESCE(operation, ''))]) AS match_key
),

matched AS (
  SELECT
    payer_account_id, date_month, currency_code, day_count, usage, cost, price_date, service_code AS product_code,
    region_code, used.sku, instance_type, used.usage_type, used.operation, term_type, offering, years,
    purchase_option, effective_hourly,
    MONEY_DIV(daily_hours, 24) AS instances,
    MONEY_DIV(cost, usage) AS paid_hourly
  FROM used
  JOIN keyed_offers
    ON match_key = COALESCE(used.sku, CONCAT(used.usage_type, ' ', COALESCE(used.operation, '')))
    AND currency = currency_code
    AND DATE_TRUNC(price_date, MONTH) = date_month
  WHERE usage > 0
  -- Where a usage type fits several SKUs, the dearest promises least.
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY
      payer_account_id, date_month, currency_code, used.sku, used.usage_type, used.operation, term_type, offering,
      years, purchase_option
    ORDER BY effective_hourly DESC, region_code
  ) = 1
),

-- Reservations come in whole instances, while a plan commits to any amount.
sized AS (
  SELECT *, steady_instances * 24 * day_count AS steady_hours
  FROM (
    SELECT *, IF(term_type = 'Reserved', CAST(TRUNC(instances) AS BIGNUMERIC), instances) AS steady_instances
    FROM matched
  )
),

priced AS (
  SELECT
    *,
    MONEY_MUL(steady_hours, paid_hourly) AS on_demand_cost,
    MONEY_MUL(steady_hours, effective_hourly) AS committed_cost
  FROM sized
)

SELECT *, on_demand_cost - committed_cost AS saving FROM priced
