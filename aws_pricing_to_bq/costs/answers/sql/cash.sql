-- Grain: billing period and currency.
SELECT date_month, currency_code, SUM(accrual_cost) AS amortized, SUM(cost) AS cash
FROM cloudstats_bill
WHERE date_month IN UNNEST(@months)
GROUP BY 1, 2
