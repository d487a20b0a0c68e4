-- Grain: day, processor line and type family, software and regime, for the last year of EC2 instances with known
-- vCPUs. The percentiles are over the days of the same family, software and regime.
WITH days AS (
  SELECT
    date, compute_os, compute_software, compute_instance_type_family, pricing_regime, compute_processor_vendor,
    currency_code,
    CONCAT(COALESCE(compute_processor_line, 'Unknown'), ' ', COALESCE(compute_instance_type_family, '')) AS vendor_family,
    SUM(usage) AS instance_hours,
    SUM(cost) AS cost,
    SUM(usage * compute_processor_vcpu) AS cpu_hours
  FROM cloudstats
  WHERE product_code = 'AmazonEC2' AND pricing_bucket = 'Compute' AND compute_processor_vcpu > 0
    AND NOT is_unused_commitment AND date > DATE_SUB(CAST(@last_day AS DATE), INTERVAL 1 YEAR)
    -- This surcharge repeats its instance's hours.
    AND COALESCE(usage_type_prefix, '') != 'EBSOptimized'
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
),

rated AS (
  SELECT *, MONEY_DIV(cost, cpu_hours) AS rate FROM days WHERE cpu_hours > 0
),

ranked AS (
  SELECT
    *,
    100 * (ROW_NUMBER() OVER (series ORDER BY rate, date) - 1) AS place,
    COUNT(*) OVER series - 1 AS last_place
  FROM rated
  WINDOW series AS (PARTITION BY vendor_family, compute_os, compute_software, pricing_regime, currency_code)
)

-- Each percentile weighs the two nearest days in hundredths, which turns rates into cents, without a float.
SELECT
  *,
  rate * 100 AS rate_cents,
  SUM(rate * GREATEST(0, 100 - ABS(place - 25 * last_place))) OVER series AS rate_cents_p25,
  SUM(rate * GREATEST(0, 100 - ABS(place - 50 * last_place))) OVER series AS rate_cents_p50,
  SUM(rate * GREATEST(0, 100 - ABS(place - 75 * last_place))) OVER series AS rate_cents_p75,
  SUM(rate * GREATEST(0, 100 - ABS(place - 95 * last_place))) OVER series AS rate_cents_p95
FROM ranked
WINDOW series AS (PARTITION BY vendor_family, compute_os, compute_software, pricing_regime, currency_code)
