-- Grain: billing period and currency, straight from the line items.
SELECT
  date_month, payer_account_id, currency_code,
  SUM(record_cnt) AS line_count,
  SUM(unblended) AS unblended,
  SUM(net) AS net,
  SUM(IF(
    charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage', 'RIFee', 'SavingsPlanRecurringFee'), 0, net
  )) AS other_net,
  SUM(gross) AS gross,
  SUM(IF(charge_type IN ('RIUpfrontFee', 'SavingsPlanUpfrontFee'), 0, unblended) + upfront) AS spread,
  SUM(IF(charge_type = 'SavingsPlanCoveredUsage', unblended, 0)) AS covered,
  -SUM(IF(charge_type = 'SavingsPlanNegation', unblended, 0)) AS negated
FROM (
  SELECT
    date_month, payer_account_id, TRIM(currency_code) AS currency_code, charge_type,
    COUNT(*) AS record_cnt,
    SUM(unblended_cost) AS unblended,
    SUM(amortized_cost) AS gross,
    SUM(net_amortized_cost) AS net,
    COALESCE(SUM(amortized_upfront), 0) AS upfront
  FROM cur_line_items
  GROUP BY 1, 2, 3, 4
)
GROUP BY 1, 2, 3
