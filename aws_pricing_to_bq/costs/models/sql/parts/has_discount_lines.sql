-- Of a kind's billing period.
LOGICAL_OR(ENDS_WITH(charge_type, 'Discount')) OVER (PARTITION BY payer_account_id, date_month)
