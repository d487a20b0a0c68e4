DELETE FROM aws_pricing_history AS history
WHERE history.ingestion_date = @day AND ${where} AND ${only}
