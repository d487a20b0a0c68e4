-- Grain: billing period, invoice, account, line type and product. Every line is in it.
WITH kinds AS (
  SELECT
    *,
    ${has_discount_lines} AS has_discount_lines,
    CASE
      WHEN is_usage OR is_unused_commitment OR charge_type IN ('Fee', 'Refund', 'RIUpfrontFee', 'SavingsPlanUpfrontFee')
        THEN 'Charges'
      WHEN charge_type = 'SavingsPlanNegation' THEN 'Savings Plan'
      WHEN charge_type = 'Credit' THEN 'Credits'
      ELSE line_item_type
    END AS bill_line,
    IF(pricing_bucket = 'Unknown', COALESCE(product_code, 'Unknown'), pricing_bucket) AS bucket_or_product
  FROM cur_clean_kinds
  WHERE date_month IN UNNEST(@months)
),

daily AS (
  SELECT date_month, date, kind_id, account_id, ${sums} SUM(shared_edp) AS shared_edp, SUM(record_cnt) AS record_cnt
  FROM ${corrected_daily}
  WHERE date_month IN UNNEST(@months)
  GROUP BY 1, 2, 3, 4
),

summed AS (
  SELECT
    daily.date_month, payer_account_id, line_item_type, bill_line, account_id, billing_entity, legal_entity, invoice_id,
    bill_product_code, bill_product_name, location, product_description, bucket_or_product AS pricing_bucket,
    pricing_unit, pricing_regime, currency_code,
    SUM(record_cnt) AS record_cnt,
    COUNT(DISTINCT date) AS days_with_data,
    SUM(${cash}) AS cost,
    SUM(unblended_cost) AS unblended_cost,
    SUM(net_amortized_cost) AS accrual_cost,
    SUM(${without_edp}) AS cost_without_edp,
    COALESCE(SUM(IF(usage_divisor = 1, usage * usage_multiplier, MONEY_DIV(usage, usage_divisor))), 0) AS usage,
    SUM(IF(is_usage, public_cost, 0)) AS public_cost
  FROM daily
  LEFT JOIN kinds USING (kind_id)
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
)

SELECT summed.*, COALESCE(accounts.account_name, 'Unknown') AS account_name, public_cost - cost AS total_savings
FROM summed
LEFT JOIN cloudstats_dim_account_names AS accounts ON accounts.account_id = summed.account_id
