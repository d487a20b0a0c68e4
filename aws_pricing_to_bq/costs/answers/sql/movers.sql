-- The largest changes of the last full week against the three before.
SELECT
  current_week, product_code, operation, pricing_bucket, ${groups} currency_code, current_avg_cost, avg_last_3, delta_3,
  delta_3_percent AS delta_3_share, current_cost_mrr,
  MONEY_MUL(delta_3, '30.4375') AS monthly_change
FROM ${movers}
ORDER BY delta_3_abs DESC, current_avg_cost DESC, ${groups} product_code, operation, pricing_bucket
