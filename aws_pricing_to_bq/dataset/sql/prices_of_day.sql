-- Grain: one row per price on ${day}, which is a date, or a column of ${days}.
SELECT
  ${day} AS ingestion_date,
  rates.service_code,
  products.service_name,
  rates.region_code,
  files.version,
  files.publication_date,
  rates.offer_type,
  rates.sku,
  rates.rate_code,
  rates.offer_term_code,
  rates.term_type,
  rates.price_per_unit,
  rates.currency,
  rates.unit,
  rates.starting_range,
  rates.ending_range,
  COALESCE(
    rates.effective_date,
    CASE rates.term_type
      WHEN 'OnDemand' THEN files.on_demand_date
      WHEN 'Reserved' THEN files.reserved_date
      ELSE products.plan_date
    END
  ) AS effective_date,
  COALESCE(rates.description, products.plan_description) AS description,
  products.product_family,
  products.attributes,
  COALESCE(rates.term_attributes, products.plan_terms) AS term_attributes,
  CASE
    WHEN rates.price_per_unit_raw IS NOT NULL OR rates.price_text IS NULL THEN rates.price_per_unit_raw
    WHEN rates.offer_type = 'savings_plan' THEN JSON_OBJECT('price', rates.price_text, 'currency', rates.currency)
    ELSE JSON_OBJECT(rates.currency, rates.price_text)
  END AS price_per_unit_raw,
  files.source_url,
  files.ingested_at,
  rates.applies_to,
  rates.discounted_sku,
  rates.discounted_service_code,
  rates.discounted_usage_type,
  rates.discounted_operation,
  rates.discounted_region_code,
  rates.discounted_instance_type,
  products.instance_type,
  products.usage_type,
  products.operation,
  files.is_archived
FROM offer_file_periods AS files
${days}
JOIN rate_periods AS rates
  ON rates.service_code = files.service_code
  AND rates.region_code = files.region_code
  AND rates.offer_type = files.offer_type
LEFT JOIN product_periods AS products
  ON products.service_code = rates.service_code
  AND products.region_code = rates.region_code
  AND products.offer_type = rates.offer_type
  AND products.sku = rates.sku
  AND products.valid_from <= ${day} AND ${day} < products.valid_to
WHERE files.valid_from <= ${day} AND ${day} < files.valid_to
  AND rates.valid_from <= ${day} AND ${day} < rates.valid_to
