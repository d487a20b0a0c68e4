-- Grain: a row of cur_daily and a type of discount line. In a period without net costs, each such line is shared out
-- by cost over the usage of its account and product, or else of its account. One with neither stays as it is.
WITH kinds AS (
  SELECT
    kind_id, charge_type,
    COALESCE(product_code, '') AS product,
    CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING), ' ', currency_code) AS period,
    ENDS_WITH(charge_type, 'Discount') AS is_discount
  FROM cur_kinds
  WHERE date_month IN UNNEST(@line_months)
    AND (ENDS_WITH(charge_type, 'Discount') OR charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage'))
  QUALIFY LOGICAL_OR(ENDS_WITH(charge_type, 'Discount')) OVER (PARTITION BY payer_account_id, date_month)
),

lines AS (
  SELECT
    ${daily_key}, charge_type, product, is_discount,
    CONCAT(period, ' ', COALESCE(account_id, '')) AS account,
    SUM(net_amortized_cost) AS net
  FROM (
    SELECT ${daily_key}, net_amortized_cost FROM cur_daily WHERE date_month IN UNNEST(@line_months)
    UNION ALL
    SELECT ${daily_key}, net_amortized_cost FROM cur_commitment_corrections WHERE date_month IN UNNEST(@line_months)
  )
  JOIN kinds USING (kind_id)
  GROUP BY ALL
),

used AS (
  SELECT * FROM lines WHERE NOT is_discount AND net > 0
),

placed AS (
  SELECT lines.*, IF(products.account IS NULL, '*', lines.product) AS target
  FROM lines
  LEFT JOIN (SELECT DISTINCT account, product FROM used) AS products
    ON products.account = lines.account AND products.product = lines.product
  WHERE is_discount AND net != 0 AND lines.account IN (SELECT account FROM used)
),

weighed AS (
  SELECT
    used.*, reason, target, pool,
    SUM(net) OVER (
      PARTITION BY used.account, reason, target
      ORDER BY ${tags} date, kind_id, account_id, account_name, resource_name ROWS UNBOUNDED PRECEDING
    ) AS weight_so_far,
    SUM(net) OVER (PARTITION BY used.account, reason, target) AS all_weight
  FROM used
  JOIN (SELECT account, charge_type AS reason, target, SUM(net) AS pool FROM placed GROUP BY 1, 2, 3) AS pools
    ON pools.account = used.account
  WHERE target IN ('*', product)
)

-- Each takes the difference of two running totals, so the shares add up exactly.
SELECT
  ${daily_key}, reason,
  so_far - COALESCE(LAG(so_far) OVER (PARTITION BY account, reason, target ORDER BY weight_so_far), 0)
    AS net_amortized_cost
FROM (
  SELECT *, MONEY_DIV(part, all_weight) AS so_far FROM (SELECT *, MONEY_MUL(pool, weight_so_far) AS part FROM weighed)
)
UNION ALL
SELECT ${daily_key}, charge_type, -net FROM placed
