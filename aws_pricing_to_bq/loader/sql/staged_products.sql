SELECT
  files.file,
  files.service_code,
  files.region_code,
  files.offer_type,
  files.valid_from,
  files.valid_to,
  @is_archived AS is_archived,
  products.digest,
  products.sku,
  products.family AS product_family,
  products.attributes,
  products.service_name,
  products.instance_type,
  products.usage_type,
  products.operation,
  products.plan_description,
  products.plan_date,
  products.plan_terms
FROM ${products} AS products
JOIN ${files} AS files ON files.file = products.file
