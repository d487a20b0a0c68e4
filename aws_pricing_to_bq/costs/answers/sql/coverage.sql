-- Grain: billing period and currency. FOCUS 1.0 has no invoice ids, so it cannot say that a month is provisional.
SELECT date_month, currency_code, is_provisional, cost, matched_cost
FROM (
  SELECT date_month, currency_code, LOGICAL_OR(invoice_id IS NULL AND NOT is_focus) AS is_provisional
  FROM cur_kinds
  GROUP BY 1, 2
)
LEFT JOIN (
  SELECT date_month, currency_code, SUM(cost) AS cost, SUM(matched_cost) AS matched_cost
  FROM cloudstats_list_vs_paid
  GROUP BY 1, 2
) USING (date_month, currency_code)
ORDER BY 1, 2
