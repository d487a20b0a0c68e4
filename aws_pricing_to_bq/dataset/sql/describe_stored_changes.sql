UPDATE aws_pricing_changes AS stored
SET
  instance_type = described.instance_type,
  usage_type = described.usage_type,
  operating_system = described.operating_system,
  years = described.years,
  purchase_option = described.purchase_option
FROM (${described}) AS described
WHERE described.change_date = stored.change_date
  AND described.change_type = stored.change_type
  AND described.service_code = stored.service_code
  AND described.region_code = stored.region_code
  AND described.offer_type = stored.offer_type
  AND described.rate_code = stored.rate_code
