-- Grain: one row per quantity, SKU and term. The tiers are rows of aws_usage_prices, each with a quantity.
WITH tiers AS (
  SELECT
    *,
    COALESCE(
      LAG(ending_range) OVER (
        PARTITION BY service_code, region_code, sku, offer_term_code, quantity ORDER BY starting_range
      ),
      0
    ) AS last_end
  FROM (${tiers})
),

shares AS (
  SELECT
    *,
    -- Some tiers begin one past the end of the last: 0 to 20000, then 20001 and up.
    GREATEST(
      LEAST(quantity, COALESCE(ending_range, quantity))
        - IF(starting_range - last_end BETWEEN 0 AND 1, last_end, COALESCE(starting_range, 0)),
      0
    ) AS share
  FROM tiers
)

SELECT
  service_code,
  region_code,
  usage_type,
  operation,
  quantity,
  MIN(unit) AS unit,
  -- Tiers that leave part of the quantity out, or overlap, give no cost rather than a wrong one.
  IF(SUM(share) = quantity, SUM(MONEY_MUL(share, price_per_unit)), NULL) AS cost,
  currency,
  COUNT(*) AS tiers,
  sku
FROM shares
GROUP BY service_code, region_code, sku, usage_type, operation, offer_term_code, currency, quantity
