-- The accounts' names by day, as they will be. `@periods` holds keys such as '111122223333 2024-04-01'.
(
  SELECT account_id, account_name, date
  FROM cur_daily
  WHERE kind_id NOT IN (
    SELECT kind_id
    FROM cur_kinds
    WHERE CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@periods)
  )
  ${and_staged}
)
