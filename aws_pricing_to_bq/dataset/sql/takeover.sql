-- Starts the periods from another loader's rows. Reader revision 0 makes each file load again when next in scope.
INSERT INTO offer_file_periods (
  service_code, region_code, offer_type, valid_from, valid_to, is_archived, digest, version, publication_date,
  source_url, ingested_at, includes_reserved, reader_revision, row_count, reserved_count, opened_because
)
SELECT
  service_code, region_code, offer_type, @day, DATE '9999-12-31', FALSE, 0, MAX(version), MAX(publication_date),
  MAX(source_url), MAX(ingested_at), COUNTIF(term_type = 'Reserved') > 0, 0, COUNT(*),
  COUNTIF(term_type = 'Reserved'), 'first_load'
FROM (${rows})
GROUP BY service_code, region_code, offer_type;

INSERT INTO product_periods (
  service_code, region_code, offer_type, valid_from, valid_to, is_archived, digest, sku, product_family,
  attributes, service_name, instance_type, usage_type, operation,
  operating_system, tenancy, software, license_model, capacity_status, market_option
)
SELECT
  service_code, region_code, offer_type, @day, DATE '9999-12-31', FALSE, 0, sku, product_family,
  attributes, service_name, JSON_VALUE(attributes, '$.instanceType'),
  COALESCE(JSON_VALUE(attributes, '$.usagetype'), JSON_VALUE(attributes, '$.usageType')),
  JSON_VALUE(attributes, '$.operation'), JSON_VALUE(attributes, '$.operatingSystem'),
  JSON_VALUE(attributes, '$.tenancy'), JSON_VALUE(attributes, '$.preInstalledSw'),
  JSON_VALUE(attributes, '$.licenseModel'), JSON_VALUE(attributes, '$.capacitystatus'),
  JSON_VALUE(attributes, '$.marketoption')
FROM (${rows})
QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, region_code, offer_type, sku ORDER BY rate_code) = 1;

INSERT INTO rate_periods (
  service_code, region_code, offer_type, valid_from, valid_to, is_archived, digest, sku, rate_code,
  offer_term_code, term_type, price_per_unit, currency, unit, starting_range, ending_range, effective_date,
  description, term_attributes, price_per_unit_raw
)
SELECT
  service_code, region_code, offer_type, @day, DATE '9999-12-31', FALSE, 0, sku, rate_code,
  offer_term_code, term_type, price_per_unit, currency, unit, starting_range, ending_range, effective_date,
  description, term_attributes, price_per_unit_raw
FROM (${rows});

DELETE FROM aws_pricing_versions WHERE TRUE;

INSERT INTO aws_pricing_versions (
  service_code, region_code, offer_type, version, publication_date, loaded_at, source_url,
  includes_reserved, reader_revision, row_count
)
SELECT
  service_code, region_code, offer_type, version, publication_date, ingested_at, source_url,
  includes_reserved, reader_revision, row_count
FROM offer_file_periods
WHERE NOT is_archived;

INSERT INTO pricing_snapshots (snapshot_date, generation, published_at)
VALUES (@day, 1, CURRENT_TIMESTAMP())
