-- Grain: one row per SKU and way to buy it, with what AWS lists: a fee, a rate per hour, or both.
SELECT
  service_code,
  region_code,
  sku,
  'OnDemand' AS term_type,
  CAST(NULL AS STRING) AS offering,
  CAST(NULL AS STRING) AS lease,
  CAST(NULL AS STRING) AS payment,
  CAST(0 AS BIGNUMERIC) AS fee,
  hourly AS rate,
  currency
FROM (${hourly_rates})
UNION ALL
SELECT
  service_code,
  region_code,
  sku,
  'Reserved',
  LOWER(COALESCE(JSON_VALUE(ANY_VALUE(term_attributes), '$.OfferingClass'), 'standard')),
  JSON_VALUE(ANY_VALUE(term_attributes), '$.LeaseContractLength'),
  JSON_VALUE(ANY_VALUE(term_attributes), '$.PurchaseOption'),
  SUM(IF(LOWER(unit) = 'quantity', price_per_unit, 0)),
  SUM(IF(${is_hourly}, price_per_unit, 0)),
  currency
FROM rate_periods
WHERE valid_from <= as_of AND as_of < valid_to
  AND service_code IN (${services})
  AND term_type = 'Reserved'
GROUP BY service_code, region_code, sku, offer_term_code, currency
UNION ALL
SELECT
  rates.discounted_service_code,
  rates.region_code,
  rates.discounted_sku,
  'SavingsPlan',
  REGEXP_REPLACE(plans.product_family, r'SavingsPlans?$', ''),
  COALESCE(
    JSON_VALUE(plans.plan_terms, '$.leaseContractLength.duration'),
    JSON_VALUE(plans.attributes, '$.purchaseTerm')
  ),
  JSON_VALUE(plans.attributes, '$.purchaseOption'),
  CAST(0 AS BIGNUMERIC),
  rates.price_per_unit,
  rates.currency
FROM rate_periods AS rates
JOIN product_periods AS plans
  ON plans.service_code = rates.service_code
  AND plans.region_code = rates.region_code
  AND plans.sku = rates.sku
WHERE rates.valid_from <= as_of AND as_of < rates.valid_to
  AND plans.valid_from <= as_of AND as_of < plans.valid_to
  AND rates.offer_type = 'savings_plan'
  AND plans.offer_type = 'savings_plan'
