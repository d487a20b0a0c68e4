SELECT DISTINCT usage_type FROM (${usage_prices}) WHERE usage_type IS NOT NULL
