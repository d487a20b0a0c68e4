-- All that `services` needs unless it is asked about regions, usage types, tags or one service.
SELECT date_month, bill_product_code AS product_code, account_id, currency_code, accrual_cost, cost AS cash
FROM cloudstats_bill
