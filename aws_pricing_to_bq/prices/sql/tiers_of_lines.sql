-- Each of @lines is a quantity, a space and a SKU.
SELECT prices.*, lines.quantity
FROM aws_usage_prices_as_of(@as_of) AS prices
JOIN (
  SELECT DISTINCT
    CAST(SUBSTR(line, 1, STRPOS(line, ' ') - 1) AS BIGNUMERIC) AS quantity,
    SUBSTR(line, STRPOS(line, ' ') + 1) AS quoted_sku
  FROM UNNEST(@lines) AS line
) AS lines
  ON lines.quoted_sku = prices.sku
