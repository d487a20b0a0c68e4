-- `@periods` and `@net_periods` hold keys such as '111122223333 2024-04-01'.
INSERT INTO cur_line_items (${columns})
SELECT ${columns}
FROM (
  SELECT
    * REPLACE (
      -- Where the period has net costs, they hold the discounts already.
      CASE
        WHEN NOT ENDS_WITH(charge_type, 'Discount') THEN net_amortized_cost
        WHEN CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@net_periods) THEN 0
        ELSE amortized_cost
      END AS net_amortized_cost
    )
  FROM ${staged}
  -- A file may also hold a period that was refused.
  WHERE CONCAT(COALESCE(payer_account_id, ''), ' ', CAST(date_month AS STRING)) IN UNNEST(@periods)
);

INSERT INTO cur_deliveries (
  payer_account_id, date_month, delivery, file, stamp, file_periods, layout, record_cnt, unblended_cost, last_date,
  has_net, multi_day_cnt, account_ids, loaded_at
)
SELECT
  JSON_VALUE(part, '$.payer_account_id'),
  CAST(JSON_VALUE(part, '$.date_month') AS DATE),
  JSON_VALUE(part, '$.delivery'),
  JSON_VALUE(part, '$.file'),
  JSON_VALUE(part, '$.stamp'),
  CAST(JSON_VALUE(part, '$.file_periods') AS INT64),
  JSON_VALUE(part, '$.layout'),
  CAST(JSON_VALUE(part, '$.record_cnt') AS INT64),
  CAST(JSON_VALUE(part, '$.unblended_cost') AS BIGNUMERIC),
  CAST(JSON_VALUE(part, '$.last_date') AS DATE),
  JSON_VALUE(part, '$.has_net') = 'true',
  CAST(JSON_VALUE(part, '$.multi_day_cnt') AS INT64),
  JSON_VALUE(part, '$.account_ids'),
  CURRENT_TIMESTAMP()
FROM UNNEST(JSON_QUERY_ARRAY(PARSE_JSON(@parts))) AS part
