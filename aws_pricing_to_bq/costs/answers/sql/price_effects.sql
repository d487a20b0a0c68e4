-- What each price change does to a month of this bill's usage, newest first.
SELECT
  change_date, product_code, region_code, usage_type, currency_code, old_price, new_price, monthly_usage,
  monthly_effect, is_approximate, matched_share
FROM cloudstats_price_effects
WHERE ${where}
ORDER BY change_date DESC, ABS(monthly_effect) DESC, rate_code
