-- Grain: one row per instance SKU of a region and way to buy it.
WITH spelled AS (
  SELECT
    *,
    SAFE_CAST(REGEXP_EXTRACT(lease, r'[0-9]+') AS INT64) AS years,
    REGEXP_REPLACE(payment, r' ?(Upfront|Utilization)$', r' \1') AS purchase_option,
    -- A filter passes a window only if it is on the partition's columns, so they are all there.
    MAX(IF(term_type = 'OnDemand', rate, NULL)) OVER (PARTITION BY ${instance}, currency) AS on_demand_hourly
  FROM (${offers})
),

timed AS (
  SELECT
    *,
    years * 8760 AS hours,
    -- A Savings Plan's rate includes what is paid upfront: all of it, or the half that AWS asks for at least.
    CASE
      WHEN term_type != 'SavingsPlan' THEN 0
      WHEN purchase_option = 'All Upfront' THEN rate
      WHEN purchase_option = 'Partial Upfront' THEN MONEY_MUL(rate, '0.5')
      ELSE 0
    END AS prepaid_rate
  FROM spelled
),

priced AS (
  SELECT
    *,
    IF(fee = 0, rate, rate + MONEY_DIV(fee, hours)) AS effective_hourly,
    ROUND(fee + rate * hours, 10) AS total
  FROM timed
)

SELECT
  ${instance},
  term_type,
  offering,
  years,
  purchase_option,
  ROUND(fee + prepaid_rate * COALESCE(hours, 0), 10) AS upfront,
  rate - prepaid_rate AS hourly,
  effective_hourly,
  total,
  on_demand_hourly,
  ROUND(on_demand_hourly * hours - total, 10) AS saving,
  ROUND(CAST(100 - SAFE_DIVIDE(
    100 * CAST(total AS FLOAT64), CAST(on_demand_hourly * hours AS FLOAT64)
  ) AS NUMERIC), 1) AS saving_percent,
  -- The old Light and Medium Utilization terms bill their rate only while the instance runs.
  ROUND(CAST(IF(
    purchase_option IN ('Light Utilization', 'Medium Utilization'),
    SAFE_DIVIDE(100 * CAST(fee AS FLOAT64), CAST((on_demand_hourly - rate) * hours AS FLOAT64)),
    SAFE_DIVIDE(100 * CAST(total AS FLOAT64), CAST(on_demand_hourly * hours AS FLOAT64))
  ) AS NUMERIC), 1) AS break_even_percent,
  currency
FROM priced
