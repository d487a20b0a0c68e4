SELECT service_code, region_code, sku, ${is_likely} AS is_likely
FROM aws_instances_as_of(@as_of)
WHERE ${where}
