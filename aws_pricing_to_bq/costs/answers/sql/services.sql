-- Net amortised cost by month and group, newest and largest first.
SELECT date_month, ${groups} currency_code, SUM(accrual_cost) AS cost, SUM(cash) AS cash_cost
FROM (${charges})
WHERE ${where}
GROUP BY ALL
ORDER BY date_month DESC, cost DESC, ${groups} currency_code
