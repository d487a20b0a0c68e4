SELECT ingestion_date FROM aws_pricing_history WHERE ingestion_date = @day LIMIT 1
