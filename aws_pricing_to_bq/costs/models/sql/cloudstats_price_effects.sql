-- Grain: one row per change of an on-demand price that this bill used in the 30 days before it
-- (or in its last 30 days, where it ends earlier). Usage under a commitment or on Spot does not feel the change.
WITH used AS (
  SELECT
    date, sku, rate_code, currency_code,
    MIN(product_code) AS product_code,
    MIN(region_code) AS region_code,
    MIN(raw_usage_type) AS usage_type,
    SUM(usage) AS usage,
    SUM(net_amortized_cost) AS cost
  FROM ${corrected_daily}
  JOIN cur_clean_kinds USING (kind_id)
  WHERE pricing_regime = 'OnDemand' AND NOT is_free
  GROUP BY 1, 2, 3, 4
),

changes AS (
  SELECT
    change_date, sku, rate_code, currency, old_price, new_price, is_approximate,
    COALESCE(new_starting_range, 0) AS tier_start,
    new_ending_range AS tier_end
  FROM aws_pricing_changes
  -- No ratio beside an old price means that the unit changed too.
  WHERE term_type = 'OnDemand' AND old_price != new_price AND (percent IS NOT NULL OR old_price = 0)
    AND sku IN (SELECT sku FROM used)
  QUALIFY ROW_NUMBER() OVER (PARTITION BY change_date, rate_code ORDER BY service_code, region_code) = 1
),

windows AS (
  SELECT change_date, date
  FROM (SELECT DISTINCT change_date FROM changes)
  JOIN (SELECT DISTINCT date FROM cur_calendar) ON date < change_date
  QUALIFY DATE_DIFF(MAX(date) OVER (PARTITION BY change_date), date, DAY) < 30
),

listed AS (
  SELECT sku
  FROM aws_rate_history
  WHERE term_type = 'OnDemand' AND price_per_unit IS NOT NULL AND sku IN (SELECT sku FROM cur_clean_kinds)
),

shares AS (
  SELECT
    change_date,
    currency_code,
    SUM(cost) AS cost,
    SUM(IF(sku IN (SELECT sku FROM listed), cost, 0)) AS matched_cost
  FROM windows
  JOIN used USING (date)
  GROUP BY 1, 2
),

-- A rate code names its tier. The rest of the SKU's usage fills the tiers from the first.
summed AS (
  SELECT
    change_date, changes.sku, changes.rate_code, currency_code, old_price, new_price, is_approximate,
    tier_start, tier_end, days,
    MIN(product_code) AS product_code,
    MIN(region_code) AS region_code,
    MIN(usage_type) AS usage_type,
    SUM(IF(used.rate_code = changes.rate_code, usage, 0)) * 487 AS named_usage,
    SUM(IF(used.rate_code IS NULL, usage, 0)) * 487 AS other_usage
  FROM changes
  JOIN windows USING (change_date)
  -- A mean month has 487 / 16 days.
  JOIN (SELECT change_date, COUNT(*) * 16 AS days FROM windows GROUP BY 1) USING (change_date)
  JOIN used ON used.date = windows.date AND used.sku = changes.sku AND used.currency_code = changes.currency
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
),

monthly AS (
  SELECT
    *,
    new_price - old_price AS difference,
    named_monthly + GREATEST(0, LEAST(other_monthly, COALESCE(tier_end, other_monthly)) - tier_start) AS monthly_usage
  FROM (SELECT *, MONEY_DIV(named_usage, days) AS named_monthly, MONEY_DIV(other_usage, days) AS other_monthly FROM summed)
)

SELECT monthly.*, MONEY_MUL(monthly_usage, difference) AS monthly_effect, MONEY_DIV(matched_cost, cost) AS matched_share
FROM monthly
JOIN shares USING (change_date, currency_code)
WHERE monthly_usage != 0
