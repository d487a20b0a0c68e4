SELECT *, CAST(@for_quantity AS BIGNUMERIC) AS quantity
FROM aws_usage_prices_as_of(@as_of)
WHERE service_code = @for_service AND region_code = @for_region AND usage_type = @for_usage_type
