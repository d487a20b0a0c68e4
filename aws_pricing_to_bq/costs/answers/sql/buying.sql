-- On-demand cost that could be bought more cheaply, with the savings where the price list gives them.
SELECT
  date_month, product_code, pricing_bucket, pricing_unit, buy_options, currency_code, cost, reserved_saving,
  savings_plan_saving, max_saving, matched_share
FROM cloudstats_buying_efficiency
WHERE ${where}
ORDER BY date_month DESC, cost DESC, product_code, pricing_unit
