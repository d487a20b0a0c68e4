-- Reservations and Savings Plans that were not used up, by month.
WITH commitments AS (
  SELECT
    date_month,
    IF(charge_type IN ('RIFee', 'DiscountedUsage'), 'Reserved Instance', 'Savings Plan') AS kind,
    COALESCE(reserved_instance_arn, savings_plan_arn) AS commitment,
    currency_code,
    SUM(IF(is_unused_commitment, cost, 0)) AS unused_cost,
    SUM(IF(is_unused_commitment, 0, cost)) AS used_cost,
    SUM(cost) AS total
  FROM cloudstats
  WHERE charge_type != 'Usage' AND ${where}
  GROUP BY ALL
)

SELECT date_month, kind, commitment, currency_code, unused_cost, used_cost, MONEY_DIV(unused_cost, total) AS unused_share
FROM commitments
WHERE unused_cost > 0
ORDER BY date_month DESC, unused_cost DESC, commitment
