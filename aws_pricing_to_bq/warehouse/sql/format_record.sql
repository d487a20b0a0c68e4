UPDATE pricing_format
SET layout = @layout, history_retention_days = CAST(@history_retention_days AS INT64)
WHERE TRUE
