-- cur_daily with its corrections. `shared_discount` is the part of the net cost that came from discount lines.
(
  SELECT
    ${daily_key}, record_cnt, usage, unblended_cost, net_unblended_cost, amortized_cost, net_amortized_cost,
    amortized_upfront, public_cost, edp_discount, private_rate_discount, total_discount,
    CAST(0 AS BIGNUMERIC) AS shared_discount,
    CAST(0 AS BIGNUMERIC) AS shared_edp
  FROM cur_daily
  UNION ALL
  SELECT ${daily_key}, 0, NULL, 0, NULL, amortized_cost, net_amortized_cost, NULL, NULL, NULL, NULL, NULL, 0, 0
  FROM cur_commitment_corrections
  UNION ALL
  SELECT
    ${daily_key}, 0, NULL, 0, NULL, 0, net_amortized_cost, NULL, NULL, NULL, NULL, NULL,
    net_amortized_cost, IF(reason = 'EdpDiscount', net_amortized_cost, 0)
  FROM cur_discount_corrections
)
