SELECT ${columns}
FROM (${usage_prices})
WHERE ${only}
ORDER BY ${order}, starting_range, price_per_unit
LIMIT @most
