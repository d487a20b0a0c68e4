-- Grain: one row per kind of charge, with AWS's many spellings made one.
WITH completed AS (
  SELECT
    kinds.* REPLACE (
      COALESCE(kinds.product_code, skus.product_code, IF(is_focus, product_name, NULL)) AS product_code,
      COALESCE(kinds.usage_type, skus.usage_type) AS usage_type,
      COALESCE(kinds.operation, skus.operation) AS operation,
      COALESCE(kinds.product_family, skus.product_family) AS product_family,
      COALESCE(
        kinds.instance_type,
        skus.instance_type,
        -- RDS's usage types shorten xlarge.
        REGEXP_REPLACE(
          REGEXP_EXTRACT(kinds.usage_type, r'(?:(?:Spot|Box|Dedicated|Instance|Node|Multi-AZ)Usage|Spt):(.+)'),
          r'(\.\d*)xl$',
          r'\1xlarge'
        )
      ) AS instance_type,
      COALESCE(kinds.instance_family, skus.instance_family) AS instance_family,
      COALESCE(kinds.operating_system, skus.operating_system) AS operating_system,
      COALESCE(kinds.pre_installed_sw, skus.pre_installed_sw) AS pre_installed_sw,
      COALESCE(kinds.capacitystatus, skus.capacitystatus) AS capacitystatus,
      COALESCE(kinds.storage_class, skus.storage_class) AS storage_class,
      COALESCE(kinds.volume_type, skus.volume_type) AS volume_type,
      COALESCE(kinds.volume_api_name, skus.volume_api_name) AS volume_api_name
    ),
    billing_entity = 'AWS Marketplace' AS is_marketplace,
    billing_entity = 'AWS Marketplace' AND ENDS_WITH(product_name, '(Amazon Bedrock Edition)') AS is_bedrock,
    REGEXP_REPLACE(pricing_unit, @region_prefixes, '') AS bare_unit
  FROM cur_kinds AS kinds
  LEFT JOIN cur_focus_skus AS skus ON skus.sku = kinds.sku AND kinds.is_focus
  WHERE date_month IN UNNEST(@months)
),

-- Each Marketplace listing has a code and a name of its own, which would drown the services.
-- Bedrock sells other makers' models as listings.
placed AS (
  SELECT
    * REPLACE (
      CASE WHEN is_bedrock THEN 'AmazonBedrock' WHEN is_marketplace THEN 'AWSMarketplace' ELSE product_code END AS product_code,
      CASE WHEN is_bedrock THEN 'Amazon Bedrock' WHEN is_marketplace THEN 'Marketplace' ELSE product_name END AS product_name,
      IF(is_marketplace, 'Marketplace App', product_family) AS product_family,
      IF(is_marketplace, product_name, product_group) AS product_group,
      IF(is_marketplace, product_name, servicecode) AS servicecode
    ),
    LOWER(bare_unit) AS unit,
    ${instance_spec} AS spec
  FROM completed
),

measured AS (
  SELECT
    *,
    -- The clean unit. `bare_unit` is the report's without a region prefix, and `unit` is that in lower case.
    CASE
      WHEN group_description = 'Billed by the month' AND resource_type IN ('Software', 'Hardware')
        THEN CONCAT(resource_type, '-Month')
      WHEN unit IN ('month', 'months', 'mo') AND operation IN ('GetLicense', 'Subscription') THEN 'Software-Month'
      WHEN product_family = 'User Pool MAU' THEN 'User-Month'
      WHEN unit = 'gb' AND product_family IS DISTINCT FROM 'Data Transfer' AND product_code IN (
        'AWSCloudTrail', 'AmazonCloudWatch', 'AmazonKinesis', 'AmazonKinesisFirehose', 'AmazonSNS', 'AmazonGuardDuty',
        'AmazonTimestream', 'AWSShield', 'AmazonECRPublic', 'AmazonDynamoDB', 'AWSMarketplace'
      ) THEN 'GB-Processed'
      WHEN unit = 'gb' AND product_family IS DISTINCT FROM 'Data Transfer' AND product_code IN ('AmazonS3', 'AmazonEFS')
        THEN 'GB-IO'
      WHEN unit = 'gb' AND product_family IN (
        'Data Transfer', 'Load Balancer', 'NAT Gateway', 'VpcEndpoint', 'Lightsail Networking', 'Sending Attachments'
      ) THEN 'GB-Network'
      WHEN unit = 'gigabytes' THEN 'GB-Network'
      WHEN unit = 'terabytes' THEN 'GB-Processed'
      WHEN unit IN ('gb-second', 'gb-seconds', 'lambda-gb-second', 'lambda-gb-second-arm') THEN 'GB-Second'
      WHEN unit IN ('gb-hours', 'fargate-gb-hours', 'ecs-ec2-gb-hours') THEN 'GB-Hour'
      WHEN unit IN ('gb-mo', 'gb-month') THEN 'GB-Month'
      WHEN unit IN ('user', 'user-mo') OR (unit = 'month' AND product_group = 'User') THEN 'User-Month'
      WHEN unit = 'mo' AND product_code = 'AmazonRoute53' THEN 'DNS-Month'
      WHEN unit = 'objects' AND product_code = 'AmazonS3' THEN 'Object-Month'
      WHEN unit = 'faces-mo' THEN 'Face-Month'
      WHEN unit = 'tag-mo' THEN 'Tag-Month'
      WHEN unit = 'security checks' THEN 'SecurityCheck-Month'
      WHEN unit = 'vcpu-months' THEN 'CPU-Month'
      WHEN unit IN ('dollar', 'dollars') AND charge_type = 'Fee' AND product_code LIKE '%Support%' THEN 'Support-Month'
      WHEN unit IN (
        'hrs', 'hour', 'hours', 'hourly', 'instance-hrs', 'vcpu-hours', 'acu-hr', 'dpu-hour', 'kpu-hour', 'lcu-hrs',
        'idlelcu-hr', 'streamhr', 'shardhour', 'consumershardhour', 'accelerator-hours', 'natgateway-hours', 'rule-hour',
        'minute', 'minutes', 'second', 'seconds'
      ) THEN 'Hour'
      WHEN unit IS NULL AND usage_type LIKE '%SpotUsage%' THEN 'Hour'
      WHEN unit = 'dashboards' AND operation = 'DashboardHour' THEN 'Hour'
      WHEN unit IN ('requests', 'api requests', 'queries', 'functionexecutions') OR unit LIKE '%request' THEN 'Request'
      -- FOCUS's spellings of units above
      WHEN unit IN ('lcu-hours', 'acu-hours', 'dpu-hours') THEN 'Hour'
      WHEN unit = 'gb-months' THEN 'GB-Month'
      WHEN unit = 'lambda-gb-seconds' THEN 'GB-Second'
      WHEN unit = 'iops-months' THEN 'IOPS-Mo'
      WHEN unit = 'statetransitions' THEN 'State Transitions'
      WHEN unit LIKE '%capacityunit-hours' THEN REPLACE(bare_unit, 'Hours', 'Hrs')
      ELSE bare_unit
    END AS clean_unit,
    REGEXP_REPLACE(usage_type, @region_prefixes, '') AS clean_usage_type,
    -- Invoices show these services' data transfer, and the discount on it, as a service of its own.
    product_code IN ('AmazonEC2', 'AWSELB', 'AmazonApiGateway', 'AmazonECR') AND (
      product_family = 'Data Transfer'
      OR servicecode = 'AWSDataTransfer'
      OR (product_family IS NULL AND REGEXP_CONTAINS(usage_type, r'DataTransfer|-(?:In|Out)-Bytes'))
    ) AS is_data_transfer
  FROM placed
),

joined AS (
  SELECT
    measured.*,
    COALESCE(products.product_name, measured.product_name, measured.product_code) AS name,
    COALESCE(buckets.pricing_unit, clean_unit) AS known_unit,
    COALESCE(buckets.pricing_bucket, 'Unknown') AS bucket,
    COALESCE(operating_system, IF(buckets.pricing_bucket = 'Compute', 'Linux', NULL)) AS os,
    COALESCE(specs.processor_name, physical_processor) AS processor_name,
    COALESCE(specs.vcpu, SAFE_CAST(measured.vcpu AS INT64)) AS vcpus,
    COALESCE(measured.storage, specs.storage) AS instance_storage
  FROM measured
  LEFT JOIN cloudstats_dim_aws_products AS products ON products.product_code = measured.product_code
  LEFT JOIN cloudstats_dim_pricing_buckets AS buckets ON LOWER(buckets.pricing_unit) = LOWER(clean_unit)
  LEFT JOIN cloudstats_dim_instance_specs AS specs ON specs.instance_spec = spec
),

cleaned AS (
  SELECT
    date_month, kind_id, payer_account_id, billing_entity, legal_entity, currency_code, line_item_type,
    charge_type, region_code, location, product_code, product_group, savings_plan_arn, reserved_instance_arn, sku,
    rate_code, is_focus, is_free, has_net, has_private_rate, lacks_amounts,
    REGEXP_REPLACE(invoice_id, r'\.0$', '') AS invoice_id,
    charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage') AS is_usage,
    charge_type IN ('RIFee', 'SavingsPlanRecurringFee') AS is_unused_commitment,
    usage_type AS raw_usage_type,
    clean_usage_type AS usage_type,
    REGEXP_EXTRACT(clean_usage_type, r'^[^:]+') AS usage_type_prefix,
    operation AS raw_operation,
    REGEXP_REPLACE(operation, r':(?:SV)?\d[0-9a-z]*', '') AS operation,
    name AS product_name,
    COALESCE(product_family, bucket) AS product_family,
    servicecode AS product_servicecode,
    COALESCE(bundle_description, product_description, group_description, description) AS product_description,
    CASE WHEN is_bedrock THEN 'AWSMarketplace' WHEN is_data_transfer THEN 'AWSDataTransfer' ELSE product_code END
      AS bill_product_code,
    CASE WHEN is_bedrock THEN 'Marketplace' WHEN is_data_transfer THEN 'AWS Data Transfer' ELSE name END
      AS bill_product_name,
    pricing_unit AS raw_pricing_unit,
    known_unit AS pricing_unit,
    bucket AS pricing_bucket,
    CASE
      WHEN charge_type = 'SavingsPlanCoveredUsage' THEN 'SavingsPlan'
      WHEN charge_type = 'DiscountedUsage' THEN 'Reserved'
      WHEN charge_type != 'Usage' THEN 'Unknown'
      WHEN LOWER(pricing_term) = 'spot' OR REGEXP_CONTAINS(usage_type, r'Spot|Spt\b') THEN 'Spot'
      WHEN has_private_rate THEN 'PrivateRate'
      ELSE 'OnDemand'
    END AS pricing_regime,
    CASE
      WHEN unit = 'terabytes' AND clean_unit = 'GB-Processed' THEN 1024
      ELSE 1
    END AS usage_multiplier,
    CASE
      WHEN unit IN ('minute', 'minutes') AND clean_unit = 'Hour' THEN 60
      WHEN unit IN ('second', 'seconds') AND clean_unit = 'Hour' THEN 3600
      ELSE 1
    END AS usage_divisor,
    spec AS compute_instance_spec,
    instance_type AS compute_instance_type,
    instance_family AS compute_instance_family,
    COALESCE(instance_type_family, REGEXP_EXTRACT(spec, r'^[^.]+')) AS compute_instance_type_family,
    COALESCE(NULLIF(product_zone, 'NA'), availability_zone) AS compute_availability_zone,
    capacitystatus AS compute_capacity_status,
    REGEXP_EXTRACT(spec, r'^[a-z]+\d*') AS compute_class,
    processor_name AS compute_processor_name,
    ${processor_vendor} AS compute_processor_vendor,
    ${processor_line} AS compute_processor_line,
    vcpus AS compute_processor_vcpu,
    instance_storage AS compute_storage,
    os AS compute_os,
    CONCAT(os, COALESCE(CONCAT(' ', NULLIF(pre_installed_sw, 'NA')), '')) AS compute_software,
    CASE
      WHEN usage_type LIKE '%INT-FA%' THEN 'Intelligent-Tiering Frequent Access'
      WHEN usage_type LIKE '%INT-IA%' THEN 'Intelligent-Tiering Infrequent Access'
      WHEN usage_type LIKE '%INT-AIA%' THEN 'Intelligent-Tiering Archive Instant Access'
      WHEN usage_type LIKE '%ZIA-SmObjects%' THEN 'Infrequent Access (Small Objects)'
      ELSE storage_class
    END AS storage_class,
    volume_type AS storage_volume_type,
    volume_api_name AS storage_volume_api,
    uservolume AS storage_user_volume
  FROM joined
)

SELECT *, MIN(kind_id) OVER (PARTITION BY date_month, ${clean}) AS clean_id
FROM cleaned
