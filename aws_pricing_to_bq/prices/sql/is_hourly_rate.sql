-- The unit is Hrs, Hours or hourly. Free hours are a tier with an end, or a term that applies to other SKUs.
LOWER(unit) LIKE 'h%' AND ending_range IS NULL AND applies_to IS NULL
