-- Grain: one row per rate and day on which AWS added, removed or repriced it.
-- Only periods that begin or end on such a day are joined. Two branches, since no filter passes a FULL JOIN.
WITH days AS (${days}),

begun AS (${begun}),

ended AS (${ended}),

changes AS (
  SELECT
    begun.change_date,
    IF(ended.rate_code IS NULL, 'added', 'repriced') AS change_type,
    begun.service_code,
    begun.region_code,
    begun.offer_type,
    begun.sku,
    begun.rate_code,
    begun.term_type,
    begun.description,
    begun.unit,
    begun.currency,
    ended.price AS old_price,
    begun.price AS new_price,
    begun.is_approximate,
    ended.unit AS old_unit,
    ended.starting_range AS old_starting_range,
    ended.ending_range AS old_ending_range,
    begun.starting_range AS new_starting_range,
    begun.ending_range AS new_ending_range,
    begun.discounted_sku,
    begun.discounted_usage_type,
    begun.old_version,
    begun.new_version
  FROM begun
  LEFT JOIN ended ON ${same_rate}
  -- A period also ends for a new description or effective date, or the same number written another way.
  WHERE ended.rate_code IS NULL
    OR IF(
      begun.has_one_reader,
      begun.price IS DISTINCT FROM ended.price
        OR COALESCE(begun.starting_range, 0) != COALESCE(ended.starting_range, 0)
        OR begun.ending_range IS DISTINCT FROM ended.ending_range,
      ROUND(begun.price, 18) != ROUND(ended.price, 18)
    )
  UNION ALL
  SELECT
    change_date, 'removed', service_code, region_code, offer_type, sku, rate_code, term_type, description, unit,
    currency, price, NULL, is_approximate, unit, starting_range, ending_range, NULL, NULL, discounted_sku,
    discounted_usage_type, old_version, new_version
  FROM ended
  WHERE NOT EXISTS (SELECT 1 FROM begun WHERE ${same_rate})
)

SELECT
  changes.change_date,
  changes.change_type,
  changes.service_code,
  changes.region_code,
  changes.offer_type,
  changes.sku,
  changes.rate_code,
  changes.term_type,
  COALESCE(changes.description, plans.plan_description) AS description,
  changes.unit,
  changes.currency,
  changes.old_price,
  changes.new_price,
  -- No money, so a float's 15 digits are plenty. Prices per different units have no ratio.
  IF(
    LOWER(changes.unit) != LOWER(changes.old_unit),
    NULL,
    ROUND(
      SAFE_CAST(
        100 * CAST(changes.new_price - changes.old_price AS FLOAT64) / NULLIF(CAST(changes.old_price AS FLOAT64), 0)
        AS NUMERIC
      ),
      2
    )
  ) AS percent,
  changes.is_approximate,
  changes.old_unit,
  changes.old_starting_range,
  changes.old_ending_range,
  changes.new_starting_range,
  changes.new_ending_range,
  changes.discounted_sku,
  changes.discounted_usage_type,
  changes.old_version,
  changes.new_version
FROM changes
-- A Savings Plan's rates have their plan's description: for a removed one, that of the day before.
LEFT JOIN (SELECT * FROM product_periods WHERE offer_type = 'savings_plan') AS plans
  ON plans.service_code = changes.service_code
  AND plans.region_code = changes.region_code
  AND plans.offer_type = changes.offer_type
  AND plans.sku = changes.sku
  AND UNIX_DATE(changes.change_date) - IF(changes.change_type = 'removed', 1, 0)
    BETWEEN UNIX_DATE(plans.valid_from) AND UNIX_DATE(plans.valid_to) - 1
