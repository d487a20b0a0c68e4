-- The hosts and licence fees that may be part of an instance's price.
SELECT DISTINCT sku
FROM aws_product_history
WHERE valid_from <= @as_of AND @as_of < valid_to AND (service_code = @license_fees OR instance_type = @host)
