-- Grain: one row per payer and day that its reports speak of, idle or not. Days before its first usage are not in it,
-- nor those after a month's last, nor a month that was never loaded, or whose report has one line for the whole month.
SELECT payer, date
FROM (
  SELECT payer, date_month, last_date, DATE_FROM_UNIX_DATE(UNIX_DATE(date_month) + day_number) AS date
  FROM (
    SELECT COALESCE(payer_account_id, '') AS payer, date_month, MAX(last_date) AS last_date
    FROM cur_deliveries
    GROUP BY 1, 2
    HAVING SUM(multi_day_cnt) * 2 <= SUM(record_cnt)
  )
  CROSS JOIN UNNEST(GENERATE_ARRAY(0, 30)) AS day_number
)
JOIN (
  SELECT COALESCE(payer_account_id, '') AS payer, MIN(date) AS first_date
  FROM cloudstats
  WHERE NOT is_unused_commitment
  GROUP BY 1
) USING (payer)
WHERE date <= LAST_DAY(date_month) AND date BETWEEN first_date AND last_date
