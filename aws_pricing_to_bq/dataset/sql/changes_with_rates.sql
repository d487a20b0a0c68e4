-- Grain: one row per stored change, with what described_changes.sql needs of its rate.
SELECT changes.*, rates.term_attributes, rates.discounted_operation, rates.discounted_instance_type
FROM aws_pricing_changes AS changes
LEFT JOIN rate_periods AS rates
  ON rates.service_code = changes.service_code
  AND rates.region_code = changes.region_code
  AND rates.offer_type = changes.offer_type
  AND rates.rate_code = changes.rate_code
  AND changes.change_date = IF(changes.change_type = 'removed', rates.valid_to, rates.valid_from)
