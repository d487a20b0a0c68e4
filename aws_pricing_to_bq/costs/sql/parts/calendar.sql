-- Grain: one row per day that the bill speaks of, idle or not. Days before the first usage are not in it,
-- nor those of a month that was never loaded, or whose report has one line for the whole month.
SELECT date
FROM (
  SELECT date_month, DATE_FROM_UNIX_DATE(UNIX_DATE(date_month) + day_number) AS date
  FROM (SELECT date_month FROM cur_deliveries GROUP BY 1 HAVING SUM(multi_day_cnt) * 2 <= SUM(record_cnt))
  CROSS JOIN UNNEST(GENERATE_ARRAY(0, 30)) AS day_number
)
WHERE date <= LAST_DAY(date_month)
  AND date BETWEEN (SELECT MIN(date) FROM cloudstats WHERE NOT is_unused_commitment) AND CAST(@last_day AS DATE)
