-- The date that most terms of a file share stays with the file, so that a republication ends no rate's period.
-- A date that differs is the rate's own, and part of its digest.
SELECT
  file,
  service_code,
  region_code,
  offer_type,
  valid_from,
  valid_to,
  @is_archived AS is_archived,
  digest + COALESCE(UNIX_DATE(own_date) + 1000000, 0) AS digest,
  sku,
  code AS rate_code,
  term AS offer_term_code,
  type AS term_type,
  CAST(price AS BIGNUMERIC) AS price_per_unit,
  currency,
  unit,
  CAST(low AS BIGNUMERIC) AS starting_range,
  CAST(high AS BIGNUMERIC) AS ending_range,
  own_date AS effective_date,
  text AS description,
  terms AS term_attributes,
  price AS price_text,
  raw AS price_per_unit_raw,
  IF(ARRAY_LENGTH(applies_to) > 0, TO_JSON(applies_to), NULL) AS applies_to,
  of_sku AS discounted_sku,
  of_service AS discounted_service_code,
  of_usage AS discounted_usage_type,
  of_operation AS discounted_operation,
  of_region AS discounted_region_code,
  of_instance AS discounted_instance_type
FROM (
  SELECT
    rates.*,
    files.service_code,
    files.region_code,
    files.offer_type,
    files.valid_from,
    files.valid_to,
    NULLIF(
      rates.date,
      CASE rates.type WHEN 'OnDemand' THEN files.on_demand_date WHEN 'Reserved' THEN files.reserved_date END
    ) AS own_date
  FROM ${rates} AS rates
  JOIN ${files} AS files ON files.file = rates.file
)
