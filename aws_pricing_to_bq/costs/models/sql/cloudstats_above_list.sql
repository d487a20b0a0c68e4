-- Grain: day, account and rate, where on-demand usage was billed above the price that a load saw on that day.
-- Where the report names no tier, it must be above the dearest one.
WITH above AS (
  SELECT
    costs.date_month, date, account_id, product_code, region_code, raw_usage_type AS usage_type,
    raw_operation AS operation, sku, rate_code, currency_code,
    SUM(record_cnt) AS record_cnt,
    SUM(usage) AS usage,
    SUM(unblended_cost) AS unblended_cost,
    SUM(highest_list_cost) AS list_cost
  FROM cur_list_costs AS costs
  JOIN cur_clean_kinds USING (kind_id)
  WHERE costs.date_month IN UNNEST(@months) AND is_recorded AND charge_type = 'Usage' AND usage > 0
    -- Each line's usage and cost are rounded: allow a millionth of a unit of money a line, and a hundredth of a percent.
    AND (unblended_cost - highest_list_cost) * 1000000 > record_cnt + highest_list_cost * 100
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
)

SELECT
  above.*,
  unblended_cost - above.list_cost AS excess_cost,
  MONEY_DIV(unblended_cost, usage) AS billed_rate,
  MONEY_DIV(above.list_cost, usage) AS list_rate,
  services.recorded_share AS matched_share
FROM above
LEFT JOIN cloudstats_list_vs_paid AS services USING (date_month, product_code, currency_code)
