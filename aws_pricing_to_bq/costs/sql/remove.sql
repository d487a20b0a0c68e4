-- `@periods` holds keys such as '111122223333 2024-04-01'.
DELETE FROM cur_line_items WHERE date_month IN UNNEST(@line_months) AND CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@periods);

DELETE FROM cur_deliveries WHERE CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@periods)
