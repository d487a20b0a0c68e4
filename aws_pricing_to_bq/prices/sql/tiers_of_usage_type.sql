SELECT *, CAST(@for_quantity AS BIGNUMERIC) AS quantity
FROM (${usage_prices})
WHERE usage_type = @for_usage_type
