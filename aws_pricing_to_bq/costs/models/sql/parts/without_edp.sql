-- A row of cur_daily before the Enterprise Discount Program, which applies after commitments.
CASE
  WHEN charge_type = 'EdpDiscount' THEN 0
  WHEN charge_type IN (
    'DiscountedUsage', 'SavingsPlanCoveredUsage', 'RIFee', 'SavingsPlanRecurringFee', 'SavingsPlanNegation',
    'RIUpfrontFee', 'SavingsPlanUpfrontFee'
  ) THEN amortized_cost
  WHEN has_net THEN net_amortized_cost - COALESCE(edp_discount, 0)
  ELSE net_amortized_cost - shared_edp
END
