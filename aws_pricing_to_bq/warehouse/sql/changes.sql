-- Grain: one row per rate and touched day on which AWS added, removed or repriced it.
-- Only periods that begin or end on such a day are joined.
WITH days AS (
  SELECT *
  FROM (${days})
  JOIN (${touched}) USING (service_code, region_code, offer_type, change_date)
),

changes AS (
  SELECT
    change_date,
    CASE WHEN ended.sku IS NULL THEN 'added' WHEN begun.sku IS NULL THEN 'removed' ELSE 'repriced' END AS change_type,
    service_code,
    region_code,
    offer_type,
    COALESCE(begun.sku, ended.sku) AS sku,
    rate_code,
    COALESCE(begun.term_type, ended.term_type) AS term_type,
    COALESCE(begun.description, ended.description) AS description,
    COALESCE(begun.unit, ended.unit) AS unit,
    COALESCE(begun.currency, ended.currency) AS currency,
    ended.price AS old_price,
    begun.price AS new_price,
    ended.unit AS old_unit,
    ended.starting_range AS old_starting_range,
    ended.ending_range AS old_ending_range,
    begun.starting_range AS new_starting_range,
    begun.ending_range AS new_ending_range,
    COALESCE(begun.discounted_sku, ended.discounted_sku) AS discounted_sku,
    COALESCE(begun.discounted_usage_type, ended.discounted_usage_type) AS discounted_usage_type
  FROM (${begun}) AS begun
  -- A rate in another currency is another rate, so that no row mixes two.
  FULL JOIN (${ended}) AS ended USING (change_date, service_code, region_code, offer_type, rate_code, compared_currency)
  -- A period also ends for a new description or effective date, or the same number written another way.
  WHERE begun.sku IS NULL
    OR ended.sku IS NULL
    OR IF(
      begun.has_one_reader,
      begun.price IS DISTINCT FROM ended.price
        OR COALESCE(begun.starting_range, 0) != COALESCE(ended.starting_range, 0)
        OR begun.ending_range IS DISTINCT FROM ended.ending_range,
      ROUND(begun.price, 18) != ROUND(ended.price, 18)
    )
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
  days.is_approximate,
  changes.old_unit,
  changes.old_starting_range,
  changes.old_ending_range,
  changes.new_starting_range,
  changes.new_ending_range,
  changes.discounted_sku,
  changes.discounted_usage_type,
  days.old_version,
  days.new_version
FROM changes
JOIN days
  ON days.service_code = changes.service_code
  AND days.region_code = changes.region_code
  AND days.offer_type = changes.offer_type
  AND days.change_date = changes.change_date
-- A Savings Plan's rates have their plan's description: for a removed one, that of the day before.
LEFT JOIN (SELECT * FROM product_periods WHERE offer_type = 'savings_plan' AND ${where}) AS plans
  ON plans.service_code = changes.service_code
  AND plans.region_code = changes.region_code
  AND plans.offer_type = changes.offer_type
  AND plans.sku = changes.sku
  AND UNIX_DATE(changes.change_date) - IF(changes.change_type = 'removed', 1, 0)
    BETWEEN UNIX_DATE(plans.valid_from) AND UNIX_DATE(plans.valid_to) - 1
