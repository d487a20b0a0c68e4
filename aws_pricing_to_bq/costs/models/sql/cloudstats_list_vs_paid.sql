-- Grain: billing period and service. `list_cost` and `matched_cost` are of the same usage: that with a list price.
WITH paid AS (
  SELECT date_month, product_code, currency_code, SUM(cost) AS cost
  FROM cloudstats
  WHERE date_month IN UNNEST(@months) AND NOT is_unused_commitment
  GROUP BY 1, 2, 3
),

amounts AS (
  SELECT *, CAST(NULL AS BIGNUMERIC) AS matched, CAST(NULL AS BIGNUMERIC) AS listed, FALSE AS is_recorded FROM paid
  UNION ALL
  SELECT costs.date_month, product_code, currency_code, 0, cost, list_cost, is_recorded
  FROM cur_list_costs AS costs
  JOIN cur_clean_kinds USING (kind_id)
  WHERE costs.date_month IN UNNEST(@months) AND NOT is_free
),

summed AS (
  SELECT
    date_month, product_code, currency_code,
    SUM(cost) AS cost,
    COALESCE(SUM(matched), 0) AS matched_cost,
    SUM(IF(is_recorded, matched, 0)) AS recorded_cost,
    SUM(listed) AS list_cost
  FROM amounts
  GROUP BY 1, 2, 3
)

SELECT
  *,
  list_cost - matched_cost AS saving,
  MONEY_DIV(matched_cost, cost) AS matched_share,
  MONEY_DIV(recorded_cost, cost) AS recorded_share
FROM summed
