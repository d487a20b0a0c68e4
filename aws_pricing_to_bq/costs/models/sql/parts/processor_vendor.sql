CASE
  WHEN REGEXP_CONTAINS(processor_name, r'(?i)intel|xeon') THEN 'Intel'
  WHEN REGEXP_CONTAINS(processor_name, r'(?i)\bamd\b') THEN 'AMD'
  WHEN REGEXP_CONTAINS(processor_name, r'(?i)\baws\b|graviton') THEN 'AWS'
END
