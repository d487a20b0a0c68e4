-- Grain: billing period and currency.
SELECT
  date_month, payer_account_id, currency_code,
  SUM(cost) AS cost,
  SUM(IF(pricing_bucket = 'Unknown' AND NOT is_unused_commitment, cost, 0)) AS bucket,
  SUM(IF(pricing_regime = 'Unknown' AND NOT is_unused_commitment, cost, 0)) AS regime,
  SUM(IF(account_name = 'Unknown', cost, 0)) AS account,
  SUM(IF(compute_instance_spec IS NOT NULL AND specs.instance_spec IS NULL, cost, 0)) AS instance_spec
FROM cloudstats
LEFT JOIN (SELECT instance_spec FROM cloudstats_dim_instance_specs) AS specs
  ON specs.instance_spec = compute_instance_spec
GROUP BY 1, 2, 3
