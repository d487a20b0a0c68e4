-- The last day in each public table.
SELECT
  (SELECT MAX(ingestion_date) FROM aws_pricing_history WHERE ingestion_date >= DATE '1970-01-01') AS history,
  (SELECT DATE(MAX(ingested_at)) FROM aws_pricing) AS live
