-- Grain: day, kind of charge and account, for usage whose SKU had an on-demand price on that day.
-- A line's rate code names its tier. Without one, the tiers fill in the order of the month's usage.
WITH kinds AS (
  SELECT kind_id, payer_account_id, product_code, region_code, sku, rate_code, currency_code
  FROM cur_clean_kinds
  WHERE date_month IN UNNEST(@months) AND is_usage
    AND pricing_regime != 'Spot' AND product_code != 'AWSMarketplace'
),

rates AS (
  SELECT
    service_code, region_code, sku, rate_code, currency, valid_from, valid_to, price_per_unit,
    COALESCE(starting_range, 0) AS tier_start,
    ending_range AS tier_end
  FROM aws_rate_history
  WHERE term_type = 'OnDemand' AND price_per_unit IS NOT NULL AND sku IN (SELECT sku FROM cur_clean_kinds)
),

used AS (
  SELECT
    *,
    SUM(usage) OVER (
      PARTITION BY payer_account_id, date_month, sku ORDER BY date, kind_id, account_id ROWS UNBOUNDED PRECEDING
    ) AS month_so_far
  FROM (
    SELECT
      date_month, date, kind_id, account_id,
      SUM(record_cnt) AS record_cnt,
      SUM(usage) AS usage,
      SUM(unblended_cost) AS unblended_cost,
      SUM(net_amortized_cost) AS cost
    FROM ${corrected_daily}
    WHERE date_month IN UNNEST(@months)
    GROUP BY 1, 2, 3, 4
  )
  JOIN kinds USING (kind_id)
  WHERE usage IS NOT NULL
),

-- One SKU can be in several offer files. The line's own service and region come first.
tiers AS (
  SELECT
    kind_id, date, tier_start, tier_end, price_per_unit,
    COALESCE(rates.rate_code = kinds.rate_code, FALSE) AS is_named,
    seen.snapshot_date IS NOT NULL AS is_recorded
  FROM (SELECT DISTINCT kind_id, date FROM used) AS days
  JOIN kinds USING (kind_id)
  JOIN rates ON rates.sku = kinds.sku AND rates.currency = kinds.currency_code
  LEFT JOIN aws_checked_files AS seen
    ON seen.snapshot_date = days.date AND seen.service_code = rates.service_code AND seen.region_code = rates.region_code
  WHERE rates.valid_from <= date AND date < rates.valid_to
  QUALIFY DENSE_RANK() OVER (
    PARTITION BY kind_id, date
    ORDER BY
      rates.rate_code IS DISTINCT FROM kinds.rate_code,
      rates.service_code IS DISTINCT FROM kinds.product_code,
      rates.region_code IS DISTINCT FROM kinds.region_code,
      rates.service_code,
      rates.region_code
  ) = 1
),

filled AS (
  SELECT
    date_month, date, kind_id, account_id, record_cnt, usage, unblended_cost, cost, price_per_unit, is_recorded,
    IF(
      is_named OR (tier_start = 0 AND tier_end IS NULL),
      usage,
      GREATEST(0, LEAST(month_so_far, COALESCE(tier_end, month_so_far)) - GREATEST(month_so_far - usage, tier_start))
    ) AS tier_usage
  FROM used
  JOIN tiers USING (kind_id, date)
),

priced AS (
  SELECT
    date_month, date, kind_id, account_id, record_cnt, usage, unblended_cost, cost, is_recorded,
    SUM(MONEY_MUL(tier_usage, price_per_unit)) AS list_cost,
    MAX(price_per_unit) AS highest_price,
    COUNT(*) AS tier_count
  FROM filled
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
)

SELECT *, IF(tier_count = 1, list_cost, MONEY_MUL(usage, highest_price)) AS highest_list_cost
FROM priced
