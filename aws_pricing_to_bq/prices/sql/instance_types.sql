SELECT DISTINCT ${instance_type} FROM product_periods WHERE ${where} AND instance_type IS NOT NULL
