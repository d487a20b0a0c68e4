-- Grain: one row per line, with its amortised cost. A net amount that is missing falls back to the gross one.
WITH marked AS (
  SELECT
    *,
    effective_cost IS NULL AND CASE charge_type
      WHEN 'DiscountedUsage' THEN ri_effective IS NULL
      WHEN 'SavingsPlanCoveredUsage' THEN sp_effective IS NULL
      WHEN 'RIFee' THEN
        (ri_unused_recurring IS NULL AND (ri_unused_upfront IS NULL OR unblended_cost != 0))
        OR (ri_unused_upfront IS NULL AND COALESCE(ri_upfront, 0) != 0)
      WHEN 'SavingsPlanRecurringFee' THEN sp_commitment IS NULL OR sp_used IS NULL
      ELSE FALSE
    END AS lacks_amounts,
    CASE charge_type WHEN 'RIFee' THEN ri_upfront WHEN 'SavingsPlanRecurringFee' THEN sp_upfront END AS amortized_upfront
  FROM (${charges})
),

-- A fee that does not say how much of it was used counts whole. cur_commitment_corrections moves it to its usage.
gross AS (
  SELECT
    *,
    COALESCE(
      effective_cost,
      IF(
        lacks_amounts AND charge_type IN ('RIFee', 'SavingsPlanRecurringFee'),
        unblended_cost + COALESCE(amortized_upfront, 0),
        NULL
      ),
      CASE charge_type
        WHEN 'Usage' THEN unblended_cost
        WHEN 'DiscountedUsage' THEN ri_effective
        WHEN 'SavingsPlanCoveredUsage' THEN sp_effective
        WHEN 'RIFee' THEN COALESCE(ri_unused_upfront, 0) + COALESCE(ri_unused_recurring, 0)
        WHEN 'SavingsPlanRecurringFee' THEN sp_commitment - sp_used
        WHEN 'SavingsPlanNegation' THEN 0
        WHEN 'SavingsPlanUpfrontFee' THEN 0
        WHEN 'RIUpfrontFee' THEN 0
        ELSE unblended_cost
      END,
      0
    ) AS amortized_cost,
    IF(charge_type = 'SavingsPlanRecurringFee', COALESCE(sp_recurring, 0) + COALESCE(sp_upfront, 0), NULL) AS plan_gross,
    IF(
      charge_type = 'SavingsPlanRecurringFee',
      COALESCE(sp_net_recurring, sp_recurring, 0) + COALESCE(sp_net_upfront, sp_upfront, 0),
      NULL
    ) AS plan_net
  FROM marked
),

-- An unused plan has no net column, so it is scaled as the plan's commitment is.
scaled AS (
  SELECT *, IF(plan_net != plan_gross, MONEY_MUL(amortized_cost, plan_net), NULL) AS plan_product FROM gross
)

SELECT
  * REPLACE (UPPER(COALESCE(currency_code, 'USD')) AS currency_code),
  COALESCE(
    CASE
      WHEN is_focus THEN NULL
      WHEN charge_type = 'Usage' THEN net_unblended_cost
      WHEN charge_type = 'DiscountedUsage' THEN ri_net_effective
      WHEN charge_type = 'SavingsPlanCoveredUsage' THEN sp_net_effective
      WHEN lacks_amounts THEN net_unblended_cost + COALESCE(ri_net_upfront, sp_net_upfront, amortized_upfront, 0)
      WHEN charge_type = 'RIFee' THEN
        COALESCE(ri_net_unused_upfront, ri_unused_upfront, 0)
        + COALESCE(ri_net_unused_recurring, ri_unused_recurring, 0)
      WHEN charge_type = 'SavingsPlanRecurringFee' THEN
        IF(plan_product IS NULL, NULL, MONEY_DIV(plan_product, plan_gross))
      WHEN charge_type NOT IN ('SavingsPlanNegation', 'SavingsPlanUpfrontFee', 'RIUpfrontFee') THEN net_unblended_cost
    END,
    amortized_cost
  ) AS net_amortized_cost,
  net_unblended_cost IS NOT NULL AND NOT ENDS_WITH(charge_type, 'Discount') AS has_net,
  COALESCE(private_rate_discount != 0, FALSE) AS has_private_rate,
  charge_type = 'Usage' AND unblended_cost = 0 AND amortized_cost = 0
    AND COALESCE(net_unblended_cost, 0) = 0 AND COALESCE(public_rate, 0) = 0 AND COALESCE(public_cost, 0) = 0 AS is_free
FROM scaled
