-- Grain: one row per billing period of a converted file.
SELECT
  payer_account_id,
  date_month,
  COUNT(*),
  SUM(unblended_cost),
  MAX("date") FILTER (is_usage),
  bool_or(has_net),
  COUNT(*) FILTER (is_usage AND epoch_ms(usage_end) - epoch_ms(usage_start) > 86400000),
  COALESCE(string_agg(DISTINCT account_id, ' '), ''),
  COALESCE(string_agg(DISTINCT COALESCE(NULLIF(trim(invoice_id), ''), IF(is_usage, 'uninvoiced', NULL)), ' '), '')
FROM (
  SELECT *, charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage') AS is_usage
  FROM read_parquet(${file}, hive_partitioning = false)
)
GROUP BY ALL
ORDER BY ALL
