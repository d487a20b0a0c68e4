SELECT service_code, region_code, sku, usage_type, operation, attributes FROM (${usage_prices})
