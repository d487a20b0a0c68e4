-- Net amortised cost by month and service, newest and largest first.
SELECT date_month, bill_product_code AS product_code, currency_code, SUM(accrual_cost) AS cost, SUM(cost) AS cash_cost
FROM cloudstats_bill
GROUP BY 1, 2, 3
ORDER BY 1 DESC, 4 DESC, 2, 3
