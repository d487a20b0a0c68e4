-- List against paid, by month and service.
SELECT date_month, product_code, currency_code, cost, matched_cost, list_cost, saving, matched_share, recorded_share
FROM cloudstats_list_vs_paid
WHERE ${where}
ORDER BY date_month DESC, cost DESC, product_code
