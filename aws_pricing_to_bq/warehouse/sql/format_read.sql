SELECT * FROM pricing_format ORDER BY format_version DESC LIMIT 1
