DELETE FROM aws_pricing_history AS history WHERE ingestion_date = @day AND ${where};

INSERT INTO aws_pricing_history (${columns})
SELECT ${columns} FROM (${rows}) AS history WHERE ${where}
