UNION ALL
SELECT account_id, account_name, date
FROM ${staged}
WHERE CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@periods)
