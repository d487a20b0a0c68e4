-- The cost of usage by day and service, up to the latest day with any. Unused commitments are not in it.
SELECT date, product_code, MAX(product_name) AS product_name, currency_code, SUM(cost) AS cost
FROM cloudstats
WHERE NOT is_unused_commitment AND DATE_DIFF(CAST(@last_day AS DATE), date, DAY) < @days
GROUP BY 1, 2, 4
ORDER BY 1, 2, 4
