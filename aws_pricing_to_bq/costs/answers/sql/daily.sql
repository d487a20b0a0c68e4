-- The cost of usage by day and group, in a month or up to the latest day with any. Unused commitments are not in it.
SELECT date, ${groups} ${product_name} currency_code, SUM(cost) AS cost
FROM cloudstats
WHERE NOT is_unused_commitment AND DATE_DIFF(CAST(@last_day AS DATE), date, DAY) < @days AND ${where}
GROUP BY date, ${groups} currency_code
ORDER BY date, ${groups} currency_code
