-- On-demand usage that was billed above the price recorded on its day, largest excess first.
SELECT
  date, account_id, product_code, usage_type, operation, currency_code, usage, billed_rate, list_rate, excess_cost,
  matched_share
FROM cloudstats_above_list
WHERE ${where}
ORDER BY excess_cost DESC, date, account_id, usage_type
