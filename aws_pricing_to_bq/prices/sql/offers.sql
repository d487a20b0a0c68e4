-- Grain: one row per instance SKU and way to buy it, with what AWS lists: a fee, a rate per hour, or both.
-- Each half joins the instances before it groups, so that a filter on them narrows the scan of the rates.
SELECT
  ${instance},
  term_type,
  IF(
    term_type = 'Reserved',
    LOWER(COALESCE(JSON_VALUE(ANY_VALUE(term_attributes), '$.OfferingClass'), 'standard')),
    NULL
  ) AS offering,
  JSON_VALUE(ANY_VALUE(term_attributes), '$.LeaseContractLength') AS lease,
  JSON_VALUE(ANY_VALUE(term_attributes), '$.PurchaseOption') AS payment,
  SUM(IF(LOWER(unit) = 'quantity', price_per_unit, 0)) AS fee,
  SUM(IF(LOWER(unit) = 'quantity', 0, price_per_unit)) AS rate,
  currency
FROM (${instances}) AS instances
JOIN (SELECT * FROM rate_periods WHERE ${where}) AS rates
  ON rates.service_code = instances.service_code
  AND rates.region_code = instances.region_code
  AND rates.sku = instances.sku
WHERE rates.valid_from <= @as_of AND @as_of < rates.valid_to
  AND (term_type = 'Reserved' OR term_type = 'OnDemand' AND ${is_hourly_rate})
GROUP BY ${instance}, term_type, offer_term_code, currency
UNION ALL
SELECT
  ${instance},
  term_type,
  REGEXP_REPLACE(plans.product_family, r'SavingsPlans?$', ''),
  COALESCE(
    JSON_VALUE(plans.plan_terms, '$.leaseContractLength.duration'),
    JSON_VALUE(plans.attributes, '$.purchaseTerm')
  ),
  JSON_VALUE(plans.attributes, '$.purchaseOption'),
  CAST(0 AS BIGNUMERIC),
  price_per_unit,
  currency
FROM (${instances}) AS instances
JOIN (SELECT * FROM rate_periods WHERE ${plans_where}) AS rates
  ON rates.discounted_service_code = instances.service_code
  AND rates.region_code = instances.region_code
  AND rates.discounted_sku = instances.sku
JOIN (SELECT * FROM product_periods WHERE ${plans_where}) AS plans
  ON plans.service_code = rates.service_code
  AND plans.region_code = instances.region_code
  AND plans.sku = rates.sku
WHERE rates.valid_from <= @as_of AND @as_of < rates.valid_to
  AND plans.valid_from <= @as_of AND @as_of < plans.valid_to
  AND rates.offer_type = 'savings_plan'
  AND plans.offer_type = 'savings_plan'
