-- Grain: one row per SKU of a FOCUS file that the price list knows.
SELECT
  sku,
  service_code AS product_code,
  usage_type,
  NULLIF(operation, '') AS operation,
  product_family,
  instance_type,
  JSON_VALUE(attributes, '$.instanceFamily') AS instance_family,
  JSON_VALUE(attributes, '$.operatingSystem') AS operating_system,
  JSON_VALUE(attributes, '$.preInstalledSw') AS pre_installed_sw,
  JSON_VALUE(attributes, '$.capacitystatus') AS capacitystatus,
  JSON_VALUE(attributes, '$.storageClass') AS storage_class,
  JSON_VALUE(attributes, '$.volumeType') AS volume_type,
  JSON_VALUE(attributes, '$.volumeApiName') AS volume_api_name
FROM aws_product_history
WHERE sku IN (SELECT sku FROM cur_kinds WHERE is_focus)
-- Data transfer is in several services' files under one SKU.
QUALIFY ROW_NUMBER() OVER (PARTITION BY sku ORDER BY valid_to DESC, service_code != 'AWSDataTransfer', service_code) = 1
