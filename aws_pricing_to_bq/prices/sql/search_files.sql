SELECT service_code, region_code
FROM aws_product_history
WHERE valid_from <= @as_of AND @as_of < valid_to AND ${where}
ORDER BY ${order}
LIMIT @limit
