rates.offer_type = 'service'
  AND rates.term_type != 'Reserved'
  -- Free Tier terms have a code of their own, and list the SKUs that they apply to.
  AND rates.applies_to IS NULL
  AND COALESCE(rates.offer_term_code, '') != 'A429C66SYZ'
