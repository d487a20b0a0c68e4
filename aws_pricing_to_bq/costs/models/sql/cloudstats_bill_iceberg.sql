-- Grain: billing period, iceberg line and product, for AWS's own charges. All of it is amortised,
-- so a discount on an upfront fee shows as the commitment is used.
WITH summed AS (
  SELECT
    kind_id,
    SUM(record_cnt) AS record_cnt,
    SUM(net_amortized_cost) AS paid,
    SUM(net_amortized_cost - shared_discount) AS net,
    SUM(amortized_cost) AS gross,
    SUM(public_cost) AS public_cost,
    COALESCE(SUM(edp_discount), 0) AS edp,
    COALESCE(SUM(private_rate_discount), 0) AS private_rate
  FROM ${corrected_daily}
  WHERE date_month IN UNNEST(@months)
  GROUP BY kind_id
),

charges AS (
  SELECT
    date_month, currency_code, product_code, product_description, charge_type, has_net, is_unused_commitment,
    record_cnt, paid, net, gross, public_cost, edp, private_rate,
    ENDS_WITH(charge_type, 'Discount') AS is_discount_line,
    is_unused_commitment OR charge_type IN (
      'DiscountedUsage', 'SavingsPlanCoveredUsage', 'SavingsPlanNegation', 'RIUpfrontFee', 'SavingsPlanUpfrontFee'
    ) AS is_commitment,
    LOGICAL_OR(edp != 0 OR charge_type = 'EdpDiscount') OVER period AS has_edp,
    LOGICAL_OR(edp != 0 OR private_rate != 0) OVER period AS has_discount_columns
  FROM cur_clean_kinds
  JOIN summed USING (kind_id)
  WHERE date_month IN UNNEST(@months) AND billing_entity = 'AWS'
  WINDOW period AS (PARTITION BY payer_account_id, date_month)
),

-- Net less gross is the whole contract discount. Columns say whose it is, or else discount lines do.
split AS (
  SELECT
    *,
    IF(has_net AND NOT is_commitment, edp, 0) AS named_edp,
    IF(has_net AND NOT is_commitment, private_rate, 0) AS named_private_rate,
    IF(is_discount_line, IF(has_discount_columns, net, gross), 0) AS named_line,
    -- Net, gross and discount are each rounded, so up to a billionth a line of this is no discount.
    net - gross - IF(has_net AND NOT is_commitment, edp + private_rate, 0) AS unnamed,
    IF(has_edp AND (is_commitment OR NOT has_discount_columns), 'EDP', 'Other Discounts') AS rest_line
  FROM charges
),

parts AS (
  SELECT
    date_month, currency_code, product_code, product_description,
    CASE part
      WHEN 'paid' THEN
        CASE
          WHEN charge_type = 'Credit' THEN 'Credits'
          WHEN charge_type = 'Tax' THEN 'Tax'
          WHEN is_unused_commitment THEN 'Unused Commitment'
          WHEN product_code LIKE '%Support%' THEN 'Support'
          ELSE 'Net Charges'
        END
      WHEN 'commitment' THEN IF(charge_type = 'DiscountedUsage', 'Reserved Instances', 'Savings Plan')
      WHEN 'line' THEN
        CASE charge_type
          WHEN 'EdpDiscount' THEN 'EDP'
          WHEN 'PrivateRateDiscount' THEN 'Private Rate'
          ELSE 'Other Discounts'
        END
      WHEN 'rest' THEN rest_line
      ELSE part
    END AS iceberg_bill_line,
    CASE part
      WHEN 'paid' THEN IF(is_discount_line, 0, paid)
      WHEN 'commitment' THEN
        IF(charge_type IN ('DiscountedUsage', 'SavingsPlanCoveredUsage') AND public_cost != 0, gross - public_cost, 0)
      WHEN 'EDP' THEN named_edp
      WHEN 'Private Rate' THEN named_private_rate
      WHEN 'line' THEN named_line
      ELSE IF(is_discount_line, net - named_line, IF(ABS(unnamed) * 1000000000 > record_cnt, unnamed, 0))
    END AS amount
  FROM split
  CROSS JOIN UNNEST(['paid', 'commitment', 'EDP', 'Private Rate', 'line', 'rest']) AS part
),

lines AS (
  SELECT
    date_month, currency_code, product_code, product_description, iceberg_bill_line,
    SUM(amount) AS iceberg_cost,
    ABS(SUM(amount)) AS size,
    IF(SUM(amount) < 0, 'Discounts', 'Net Charges') AS iceberg_type
  FROM parts
  GROUP BY date_month, currency_code, product_code, product_description, iceberg_bill_line
  HAVING SUM(amount) != 0
),

totals AS (
  SELECT
    *,
    SUM(size) OVER (PARTITION BY date_month, currency_code, iceberg_type) AS type_size,
    SUM(size) OVER (PARTITION BY date_month, currency_code) AS month_size
  FROM lines
)

SELECT *, MONEY_DIV(size, type_size) AS percent_of_type, MONEY_DIV(size, month_size) AS percent_of_total
FROM totals
