SELECT service_code, region_code
FROM product_periods
WHERE valid_from <= @as_of AND @as_of < valid_to AND offer_type = 'service' AND ${only}
ORDER BY ${order}
LIMIT @most
