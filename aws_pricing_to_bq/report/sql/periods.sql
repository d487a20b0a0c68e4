-- Grain: the latest periods of a few rates, oldest first.
SELECT
  service_code, region_code, offer_type, rate_code, currency, unit, valid_from, valid_to, price_per_unit, is_archived
FROM aws_rate_history
WHERE price_per_unit IS NOT NULL
QUALIFY ROW_NUMBER() OVER (PARTITION BY service_code, region_code, offer_type, rate_code ORDER BY valid_from DESC) <= @limit
ORDER BY valid_from
