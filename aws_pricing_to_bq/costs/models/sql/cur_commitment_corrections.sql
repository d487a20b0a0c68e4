-- Grain: a row of cur_daily and a reason to change its amortised cost.
--   to_come: until a month is invoiced, its fees count the hours that have not come yet as unused.
--   missing: where a commitment's lines lack their amortised amounts, what was paid is shared out by usage.
WITH kinds AS (
  SELECT
    kind_id, running_end_second,
    COALESCE(lacks_amounts, FALSE) AS lacks_amounts,
    charge_type IN ('RIFee', 'SavingsPlanRecurringFee') AS is_fee,
    COALESCE(reserved_instance_arn, savings_plan_arn) IS NOT NULL AS has_arn,
    CONCAT(
      payer, ' ', CAST(periods.date_month AS STRING), ' ', currency_code, ' ',
      COALESCE(reserved_instance_arn, savings_plan_arn, IF(charge_type LIKE 'SavingsPlan%', 'plan', 'reservation'))
    ) AS commitment
  FROM cur_kinds AS charges
  JOIN cur_periods AS periods ON periods.date_month = charges.date_month AND payer = COALESCE(payer_account_id, '')
  WHERE charges.date_month IN UNNEST(@line_months)
    AND charge_type IN ('DiscountedUsage', 'SavingsPlanCoveredUsage', 'RIFee', 'SavingsPlanRecurringFee')
),

lines AS (
  SELECT
    ${daily_key}, commitment, is_fee, has_arn, lacks_amounts, running_end_second, usage,
    amortized_cost AS gross,
    net_amortized_cost AS net,
    IF(is_fee, unblended_cost + COALESCE(amortized_upfront, 0), 0) AS paid,
    IF(is_fee, COALESCE(net_unblended_cost, unblended_cost) + COALESCE(amortized_upfront, 0), 0) AS net_paid,
    GREATEST(end_second - start_second, 1) AS seconds,
    GREATEST(end_second - GREATEST(start_second, COALESCE(running_end_second, end_second)), 0) AS seconds_to_come,
    DIV(running_end_second - 1, 86400) * 86400 AS last_day_second
  FROM cur_daily
  JOIN kinds USING (kind_id)
  WHERE date_month IN UNNEST(@line_months)
    AND commitment IN (SELECT commitment FROM kinds WHERE lacks_amounts OR running_end_second IS NOT NULL)
),

timed AS (
  SELECT
    *,
    MONEY_DIV(paid_by_seconds_to_come, seconds) AS paid_to_come,
    MONEY_DIV(paid_by_earlier_seconds, seconds) AS paid_earlier
  FROM (
    SELECT
      *,
      paid * seconds_to_come AS paid_by_seconds_to_come,
      paid * GREATEST(LEAST(end_second, COALESCE(last_day_second, end_second)) - start_second, 0)
        AS paid_by_earlier_seconds
    FROM lines
  )
),

dated AS (
  SELECT
    *,
    CASE
      WHEN NOT is_fee OR lacks_amounts OR seconds_to_come = seconds THEN 0
      -- Less is unused than is to come, so the report has left those hours out itself.
      WHEN (paid_to_come - gross) * 100 > paid THEN gross
      WHEN seconds_to_come > 0 AND (gross - paid_to_come) * 100000 < paid THEN 0
      ELSE gross - paid_to_come
    END AS unused
  FROM timed
),

commitments AS (
  SELECT
    commitment,
    SUM(unused) AS all_unused,
    SUM(paid) AS all_paid,
    SUM(paid - paid_to_come) AS paid_so_far,
    SUM(paid_earlier) AS all_paid_earlier,
    SUM(unused) - SUM(IF(start_second >= last_day_second, unused, 0)) - GREATEST(
      SUM(IF(start_second < last_day_second, paid - paid_to_come - paid_earlier, 0))
      - SUM(IF(NOT is_fee AND start_second >= last_day_second, gross, 0)),
      0
    ) AS unused_earlier,
    -- What no line with amounts accounts for.
    GREATEST(SUM(paid) - SUM(IF(lacks_amounts, 0, gross)), 0) AS gross_left,
    GREATEST(SUM(IF(is_fee AND lacks_amounts, net, net_paid)) - SUM(IF(lacks_amounts, 0, net)), 0) AS net_left,
    SUM(IF(lacks_amounts, paid_to_come, 0)) AS left_to_come,
    LOGICAL_OR(lacks_amounts AND NOT is_fee) AS lacks_usage_amounts
  FROM dated
  GROUP BY commitment
),

-- The last day's usage is still arriving, so that day is taken to be no more idle than those before it.
paced AS (
  SELECT *, MONEY_DIV(unused_by_paid, all_paid_earlier) AS most_unused
  FROM (
    SELECT *, IF(unused_earlier * 100000 < all_paid, 0, MONEY_MUL(unused_earlier, paid_so_far)) AS unused_by_paid
    FROM commitments
  )
),

fees AS (
  SELECT *, IF(has_arn AND most_unused < all_unused, MONEY_DIV(unused_by_most, all_unused), unused) AS kept
  FROM (
    SELECT *, MONEY_MUL(unused, most_unused) AS unused_by_most
    FROM dated
    JOIN paced USING (commitment)
    WHERE is_fee AND NOT lacks_amounts AND running_end_second IS NOT NULL
  )
),

weighed AS (
  SELECT
    *,
    SUM(weight) OVER (
      PARTITION BY commitment ORDER BY ${tags} date, kind_id, account_id, account_name, resource_name
      ROWS UNBOUNDED PRECEDING
    ) AS weight_so_far,
    SUM(weight) OVER (PARTITION BY commitment) AS all_weight
  FROM (
    SELECT *, CASE WHEN is_fee AND lacks_usage_amounts THEN 0 WHEN usage > 0 THEN usage ELSE 1 END AS weight
    FROM dated
    JOIN commitments USING (commitment)
    WHERE lacks_amounts
  )
),

pools AS (
  SELECT
    *,
    IF(reason = 'missing', gross_left, -gross_to_come) AS gross_pool,
    IF(reason = 'missing', net_left, -COALESCE(MONEY_DIV(net_by_to_come, gross_left), 0)) AS net_pool
  FROM (
    SELECT *, MONEY_MUL(net_left, gross_to_come) AS net_by_to_come
    FROM (SELECT *, LEAST(left_to_come, gross_left) AS gross_to_come FROM weighed)
  )
  CROSS JOIN UNNEST(['missing', 'to_come']) AS reason
),

corrections AS (
  SELECT
    ${daily_key},
    'to_come' AS reason,
    kept - gross AS amortized_cost,
    MONEY_DIV(net_by_kept, gross) - net AS net_amortized_cost
  FROM (SELECT *, MONEY_MUL(net, kept) AS net_by_kept FROM fees WHERE kept != gross AND gross != 0)
  UNION ALL
  -- Each takes the difference of two running totals, so the shares add up exactly.
  SELECT
    ${daily_key}, reason,
    gross_so_far - COALESCE(LAG(gross_so_far) OVER shares, 0) - IF(reason = 'missing', gross, 0),
    net_so_far - COALESCE(LAG(net_so_far) OVER shares, 0) - IF(reason = 'missing', net, 0)
  FROM (
    SELECT *, MONEY_DIV(gross_part, all_weight) AS gross_so_far, MONEY_DIV(net_part, all_weight) AS net_so_far
    FROM (
      SELECT *, MONEY_MUL(gross_pool, weight_so_far) AS gross_part, MONEY_MUL(net_pool, weight_so_far) AS net_part
      FROM pools
    )
  )
  WINDOW shares AS (PARTITION BY commitment, reason ORDER BY weight_so_far, weight DESC)
)

SELECT * FROM corrections WHERE amortized_cost != 0 OR net_amortized_cost != 0
