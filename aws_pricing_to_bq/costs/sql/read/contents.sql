-- Grain: one row per billing period of a converted file.
SELECT
  payer_account_id,
  date_month,
  COUNT(*),
  SUM(unblended_cost),
  MAX("date") FILTER (charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage')),
  bool_or(has_net)
FROM read_parquet(${file}, hive_partitioning = false)
GROUP BY ALL
ORDER BY ALL
