SELECT DISTINCT service_code, instance_type
FROM aws_product_history
WHERE valid_from <= @as_of AND @as_of < valid_to AND instance_type IS NOT NULL
