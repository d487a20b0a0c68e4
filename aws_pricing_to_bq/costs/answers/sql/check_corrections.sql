-- Grain: billing period and currency. What the models add to the lines' usage and unused commitments.
SELECT date_month, payer_account_id, currency_code, SUM(net) AS net, SUM(gross) AS gross, SUM(moved) AS moved
FROM (
  SELECT
    kind_id, net_amortized_cost AS net, IF(reason = 'missing', amortized_cost, 0) AS gross,
    CAST(0 AS BIGNUMERIC) AS moved
  FROM cur_commitment_corrections
  UNION ALL
  SELECT kind_id, 0, 0, net_amortized_cost
  FROM cur_discount_corrections
  WHERE kind_id IN (SELECT kind_id FROM cur_kinds WHERE ENDS_WITH(charge_type, 'Discount'))
)
JOIN cur_kinds USING (kind_id)
GROUP BY 1, 2, 3
