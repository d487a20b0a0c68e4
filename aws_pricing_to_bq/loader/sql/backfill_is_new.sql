NOT EXISTS (
  SELECT 1
  FROM (${stretched}) AS stretched
  WHERE stretched.file = fresh.file AND stretched.digest = fresh.digest
)
