SELECT DISTINCT usage_type
FROM aws_usage_prices_as_of(@day)
WHERE service_code = @service AND region_code = @region AND usage_type IS NOT NULL
