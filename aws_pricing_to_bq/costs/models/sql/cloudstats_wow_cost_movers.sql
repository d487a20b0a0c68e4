-- Grain: service, operation and bucket, and the account or tags that the user chose. Usage arrives up to three
-- days late, so week 0 ends three days before the latest. Unused commitments are billed in lumps, and left out.
-- Each payer is averaged over its own days, since their reports need not begin or end together.
WITH days AS (
  SELECT * FROM (SELECT payer, date, DATE_DIFF(CAST(@last_day AS DATE), date, DAY) - 3 AS age FROM cur_calendar)
  WHERE age BETWEEN 0 AND 90
),

day_counts AS (
  SELECT
    payer,
    COUNTIF(age < 7) AS days_0,
    COUNTIF(age BETWEEN 7 AND 27) AS days_3,
    COUNTIF(age BETWEEN 7 AND 48) AS days_6,
    COUNTIF(age BETWEEN 7 AND 69) AS days_9,
    COUNTIF(age >= 7) AS days_12
  FROM days
  GROUP BY payer
),

sums AS (
  SELECT
    payer, product_code, operation, pricing_bucket, currency_code,
    ${movers_by}
    SUM(IF(age < 7, cost_smoothed, 0)) AS cost_0,
    SUM(IF(age BETWEEN 7 AND 27, cost_smoothed, 0)) AS cost_3,
    SUM(IF(age BETWEEN 7 AND 48, cost_smoothed, 0)) AS cost_6,
    SUM(IF(age BETWEEN 7 AND 69, cost_smoothed, 0)) AS cost_9,
    SUM(IF(age >= 7, cost_smoothed, 0)) AS cost_12
  FROM cloudstats
  JOIN days ON days.date = cloudstats.date AND days.payer = COALESCE(cloudstats.payer_account_id, '')
  WHERE NOT is_unused_commitment AND ${movers_where}
  GROUP BY ALL
),

averages AS (
  SELECT
    sums.*,
    MONEY_DIV(cost_0, days_0) AS current_avg_cost,
    MONEY_DIV(cost_3, days_3) AS avg_last_3,
    MONEY_DIV(cost_6, days_6) AS avg_last_6,
    MONEY_DIV(cost_9, days_9) AS avg_last_9,
    MONEY_DIV(cost_12, days_12) AS avg_last_12
  FROM sums
  JOIN day_counts USING (payer)
  WHERE days_0 > 0
),

deltas AS (
  SELECT
    product_code, operation, pricing_bucket, currency_code,
    ${movers_by}
    SUM(averages.current_avg_cost) AS current_avg_cost,
    SUM(averages.avg_last_3) AS avg_last_3,
    SUM(averages.avg_last_6) AS avg_last_6,
    SUM(averages.avg_last_9) AS avg_last_9,
    SUM(averages.avg_last_12) AS avg_last_12,
    SUM(averages.current_avg_cost - averages.avg_last_3) AS delta_3,
    SUM(averages.current_avg_cost - averages.avg_last_6) AS delta_6,
    SUM(averages.current_avg_cost - averages.avg_last_9) AS delta_9,
    SUM(averages.current_avg_cost - averages.avg_last_12) AS delta_12
  FROM averages
  GROUP BY ALL
)

SELECT
  *,
  ${not_movers_by}
  DATE_SUB(CAST(@last_day AS DATE), INTERVAL 3 DAY) AS current_week,
  MONEY_MUL(current_avg_cost, '30.4375') AS current_cost_mrr,
  ABS(delta_3) AS delta_3_abs,
  MONEY_DIV(delta_3, avg_last_3) AS delta_3_percent,
  MONEY_DIV(delta_6, avg_last_6) AS delta_6_percent,
  MONEY_DIV(delta_9, avg_last_9) AS delta_9_percent,
  MONEY_DIV(delta_12, avg_last_12) AS delta_12_percent
FROM deltas
ORDER BY delta_3_abs DESC
