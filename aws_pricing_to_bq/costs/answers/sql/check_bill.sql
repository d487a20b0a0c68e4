-- Grain: billing period, currency and invoice.
SELECT
  date_month, payer_account_id, currency_code, invoice_id,
  SUM(record_cnt) AS record_cnt,
  SUM(unblended_cost) AS unblended,
  SUM(cost) AS cash
FROM cloudstats_bill
GROUP BY 1, 2, 3, 4
