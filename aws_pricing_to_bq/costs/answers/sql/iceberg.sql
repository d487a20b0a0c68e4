-- What was paid and what was avoided, by month.
SELECT
  date_month, iceberg_type, iceberg_bill_line, currency_code,
  SUM(iceberg_cost) AS iceberg_cost,
  SUM(percent_of_total) AS share_of_total
FROM cloudstats_bill_iceberg
WHERE ${where}
GROUP BY 1, 2, 3, 4
ORDER BY 1 DESC, 4, 5 DESC, 3
