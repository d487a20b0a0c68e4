SELECT service_code, region_code
FROM product_periods
WHERE valid_from <= @day AND @day < valid_to AND offer_type = 'service' AND ${only}
ORDER BY ${order}
LIMIT @most
