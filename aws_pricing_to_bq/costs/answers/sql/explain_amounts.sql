-- Grain: kind of charge, account and the chosen tags, in the first @days days of the two months; NULL is all of them.
-- A charge that runs past those days is a row of its own, with the seconds of it that count.
WITH kinds AS (
  SELECT
    kind_id,
    charge_type = 'Tax' AS is_tax,
    -- In a running month, a fee and a subscription are for their whole span, and the rest is to date.
    IF(charge_type = 'Fee' OR line_item_type = 'FlatRateSubscription', NULL, running_end_second) AS amount_end_second
  FROM cur_kinds
  LEFT JOIN cur_periods AS periods
    ON periods.date_month = cur_kinds.date_month AND payer = COALESCE(payer_account_id, '')
  WHERE cur_kinds.date_month IN UNNEST(@months)
),

spans AS (
  SELECT
    * EXCEPT (start_second, end_second),
    (UNIX_DATE(date_month) + CAST(@days AS INT64)) * 86400 AS cut_second,
    -- Tax is on the whole month, whatever its own dates.
    IF(is_tax, UNIX_DATE(date_month) * 86400, start_second) AS start_second,
    LEAST(
      IF(is_tax, (UNIX_DATE(LAST_DAY(date_month)) + 1) * 86400, end_second), COALESCE(amount_end_second, 9999999999)
    ) AS end_second
  FROM ${corrected_daily} AS daily
  LEFT JOIN kinds USING (kind_id)
  WHERE date_month IN UNNEST(@months)
),

summed AS (
  SELECT
    kind_id, account_id, ${by_tags}
    IF(end_second > cut_second, cut_second - start_second, NULL) AS seconds_counted,
    IF(end_second > cut_second, end_second - start_second, NULL) AS seconds,
    SUM(usage) AS usage,
    SUM(amortized_cost) AS gross,
    SUM(net_amortized_cost) AS net,
    SUM(IF(public_cost > 0, public_cost, NULL)) AS public_cost,
    SUM(IF(public_cost > 0, usage, NULL)) AS public_usage
  FROM spans
  WHERE cut_second IS NULL OR start_second < cut_second
  GROUP BY ALL
),

history AS (
  SELECT
    kind_id,
    COALESCE(account_id, '') AS account,
    SUM(usage) AS history_usage,
    SUM(list_cost) AS history_cost,
    SUM(highest_list_cost) AS highest_cost
  FROM cur_list_costs
  WHERE date_month IN UNNEST(@months) AND DATE_DIFF(date, date_month, DAY) < COALESCE(CAST(@days AS INT64), 9999)
  GROUP BY 1, 2
)

SELECT
  summed.kind_id, account_id, seconds_counted, seconds, usage, gross, net,
  COALESCE(public_cost, history_cost) AS list_cost,
  IF(public_cost IS NULL, history_usage, public_usage) AS listed_usage,
  ${by_tags}
  IF(public_cost IS NULL, highest_cost, NULL) AS highest_cost
FROM summed
LEFT JOIN history ON history.kind_id = summed.kind_id AND account = COALESCE(account_id, '')
