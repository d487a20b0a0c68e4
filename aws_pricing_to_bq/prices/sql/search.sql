SELECT ${columns}
FROM aws_usage_prices_as_of(@day)
WHERE ${only}
ORDER BY ${order}, starting_range, price_per_unit
LIMIT @most
