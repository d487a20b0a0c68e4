SELECT ${columns}
FROM aws_usage_prices_as_of(@as_of)
WHERE ${where}
ORDER BY ${order}, starting_range, price_per_unit
LIMIT @limit
