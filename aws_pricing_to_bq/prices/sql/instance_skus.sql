-- Reads only narrow columns, so that the prices and attributes of these SKUs alone are read next.
SELECT region_code, sku
FROM product_periods
WHERE valid_from <= @as_of AND @as_of < valid_to
  AND ${where}
  AND LOWER(${instance_type}) = @instance_type
