-- Grain: one row per rate period that begins or ends, as ${edge} says, on a day when AWS changed its file.
SELECT
  rates.${edge} AS change_date,
  rates.service_code,
  rates.region_code,
  rates.offer_type,
  rates.sku,
  rates.rate_code,
  rates.term_type,
  rates.description,
  rates.unit,
  rates.currency,
  rates.price_per_unit AS price,
  rates.starting_range,
  rates.ending_range,
  rates.discounted_sku,
  rates.discounted_usage_type,
  days.has_one_reader,
  -- Readers differ in which currency they note and which other kinds of term they know.
  IF(days.has_one_reader, COALESCE(rates.currency, ''), '') AS compared_currency
FROM (SELECT * FROM rate_periods WHERE ${where}) AS rates
JOIN days
  ON days.service_code = rates.service_code
  AND days.region_code = rates.region_code
  AND days.offer_type = rates.offer_type
  AND days.change_date = rates.${edge}
WHERE rates.${edge} < DATE '9999-12-31'
  AND STRPOS(days.unread, CONCAT(',', rates.term_type, ',')) = 0
  AND IF(
    rates.term_type = 'Reserved',
    days.compares_reserved,
    days.has_one_reader OR rates.term_type IN ('OnDemand', 'SavingsPlan')
  )
