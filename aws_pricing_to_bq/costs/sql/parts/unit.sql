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
END
