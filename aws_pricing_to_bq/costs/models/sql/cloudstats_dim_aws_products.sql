-- Grain: one row per service of the price list, under the name that most of its latest products have.
SELECT product_code, product_name
FROM (
  SELECT service_code AS product_code, service_name AS product_name, MAX(valid_to) AS last_day, COUNT(*) AS products
  FROM aws_product_history
  WHERE service_name IS NOT NULL
    -- Many services' files hold their data transfer too.
    AND (service_name != 'AWS Data Transfer' OR service_code = 'AWSDataTransfer')
  GROUP BY 1, 2
)
WHERE TRUE
QUALIFY ROW_NUMBER() OVER (PARTITION BY product_code ORDER BY last_day DESC, products DESC, product_name) = 1
