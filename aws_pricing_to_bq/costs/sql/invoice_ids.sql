SELECT DISTINCT payer_account_id, date_month, COALESCE(invoice_id, @uninvoiced) AS invoice_id
FROM cur_kinds
WHERE invoice_id IS NOT NULL OR charge_type IN ('Usage', 'DiscountedUsage', 'SavingsPlanCoveredUsage')
