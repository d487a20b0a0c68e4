-- Grain: one row per instance SKU of a region and way to buy it.
WITH rates AS (
  SELECT
    service_code, region_code, sku AS billed_sku, term_type, term_code, offering, years, hours, purchase_option, fee, rate,
    effective_hourly, currency
  FROM aws_commitment_rates
  WHERE valid_from <= @as_of AND @as_of < valid_to
  UNION ALL
  SELECT
    service_code, region_code, sku, term_type, offer_term_code, NULL, NULL, NULL, NULL, 0, price_per_unit,
    price_per_unit, currency
  FROM aws_rate_history
  WHERE valid_from <= @as_of AND @as_of < valid_to AND is_on_demand_hour
),

terms AS (
  SELECT
    service_code, region_code, sku, instance_type, operating_system, engine, tenancy, usage_type, operation, is_default,
    term_type, term_code, offering, years, hours, purchase_option, currency, license_hourly, not_included,
    SUM(rates.fee) AS fee,
    SUM(rates.rate) AS rate,
    IF(COUNT(rates.effective_hourly) = COUNT(*), SUM(rates.effective_hourly), NULL) AS effective_hourly
  FROM (${whole_instances}) AS instances
  JOIN rates USING (service_code, region_code, billed_sku)
  GROUP BY ALL
),

priced AS (
  SELECT
    *,
    ROUND(fee + rate * hours, 10) AS total,
    -- A Savings Plan's rate includes what is paid upfront: all of it, or the half that AWS asks for at least.
    CASE
      WHEN term_type != 'SavingsPlan' THEN 0
      WHEN purchase_option = 'All Upfront' THEN rate
      WHEN purchase_option = 'Partial Upfront' THEN MONEY_MUL(rate, '0.5')
      ELSE 0
    END AS prepaid_rate,
    -- A filter passes a window only if it is on the partition's columns, so they are all there.
    MAX(IF(term_type = 'OnDemand', rate, NULL)) OVER (
      PARTITION BY
        service_code, region_code, sku, instance_type, operating_system, engine, tenancy, usage_type,
        operation, is_default, currency
    ) AS on_demand_hourly
  FROM terms
)

-- No commitment covers a licence, and it is paid only while the instance runs, so it moves no break-even.
SELECT
  service_code, region_code, sku, instance_type, operating_system, engine, tenancy, usage_type, operation, is_default,
  term_type,
  offering,
  years,
  purchase_option,
  ROUND(fee + prepaid_rate * COALESCE(hours, 0), 10) AS upfront,
  rate - prepaid_rate + license_hourly AS hourly,
  effective_hourly + license_hourly AS effective_hourly,
  total + license_hourly * hours AS total,
  on_demand_hourly + license_hourly AS on_demand_hourly,
  ROUND(priced.on_demand_hourly * hours - priced.total, 10) AS saving,
  ROUND(CAST(100 - SAFE_DIVIDE(
    100 * CAST(priced.total + license_hourly * hours AS FLOAT64),
    CAST((priced.on_demand_hourly + license_hourly) * hours AS FLOAT64)
  ) AS NUMERIC), 1) AS saving_percent,
  -- The old Light and Medium Utilization terms bill their rate only while the instance runs.
  ROUND(CAST(IF(
    purchase_option IN ('Light Utilization', 'Medium Utilization'),
    SAFE_DIVIDE(100 * CAST(fee AS FLOAT64), CAST((priced.on_demand_hourly - rate) * hours AS FLOAT64)),
    SAFE_DIVIDE(100 * CAST(priced.total AS FLOAT64), CAST(priced.on_demand_hourly * hours AS FLOAT64))
  ) AS NUMERIC), 1) AS break_even_percent,
  currency,
  license_hourly,
  not_included
FROM priced
