CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING))
