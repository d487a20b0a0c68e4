-- Grain: one row per day and SKU of `wanted`, and commitment on offer for it. aws_purchase_options_as_of has these
-- prices too, but of instances only, and it would work them out for the whole list before a join could narrow it.
WITH reserved AS (
  SELECT
    price_date, sku, currency,
    LOWER(COALESCE(JSON_VALUE(ANY_VALUE(term_attributes), '$.OfferingClass'), 'standard')) AS offering,
    JSON_VALUE(ANY_VALUE(term_attributes), '$.LeaseContractLength') AS lease,
    JSON_VALUE(ANY_VALUE(term_attributes), '$.PurchaseOption') AS payment,
    SUM(IF(LOWER(unit) = 'quantity', price_per_unit, 0)) AS fee,
    SUM(IF(LOWER(unit) = 'quantity', 0, price_per_unit)) AS rate
  FROM rate_periods
  JOIN wanted USING (sku)
  WHERE term_type = 'Reserved' AND valid_from <= price_date AND price_date < valid_to
  GROUP BY price_date, service_code, region_code, sku, offer_term_code, currency
),

plan_rates AS (
  SELECT price_date, wanted.sku, currency, service_code, region_code, rates.sku AS plan_sku, price_per_unit
  FROM rate_periods AS rates
  JOIN wanted ON wanted.sku = rates.discounted_sku
  WHERE offer_type = 'savings_plan' AND valid_from <= price_date AND price_date < valid_to
),

listed AS (
  SELECT 'Reserved' AS term_type, * FROM reserved
  UNION ALL
  SELECT
    'SavingsPlan', price_date, plan_rates.sku, currency,
    REGEXP_REPLACE(product_family, r'SavingsPlans?$', ''),
    COALESCE(JSON_VALUE(plan_terms, '$.leaseContractLength.duration'), JSON_VALUE(attributes, '$.purchaseTerm')),
    JSON_VALUE(attributes, '$.purchaseOption'),
    0,
    price_per_unit
  FROM plan_rates
  JOIN product_periods AS plans
    ON plans.service_code = plan_rates.service_code AND plans.region_code = plan_rates.region_code
    AND plans.sku = plan_sku
  WHERE offer_type = 'savings_plan' AND valid_from <= price_date AND price_date < valid_to
)

SELECT *, rate + MONEY_DIV(fee, (years * 8760)) AS committed_rate
FROM (
  SELECT
    *,
    SAFE_CAST(REGEXP_EXTRACT(lease, r'\d+') AS INT64) AS years,
    REGEXP_REPLACE(payment, r' ?Upfront$', ' Upfront') AS purchase_option
  FROM listed
)
WHERE years > 0 AND rate IS NOT NULL
