-- The largest cuts and rises. One repricing of EC2 would fill the list, so each service has a few places.
-- Groups are ranked first, since a whole service's rows would take long to sort.
WITH leading_groups AS (
  SELECT service_code, percent, change_date, region_code
  FROM aws_pricing_changes
  WHERE percent != 0 AND ${where}
  GROUP BY service_code, percent, change_date, region_code
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY service_code, percent > 0 ORDER BY ABS(percent) DESC, change_date DESC, region_code
  ) <= @per_service
)

SELECT *
FROM (
  SELECT *
  FROM ${feed}
  JOIN leading_groups USING (service_code, percent, change_date, region_code)
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY service_code, percent > 0
    ORDER BY ABS(percent) DESC, change_date DESC, region_code, rate_code
  ) <= @per_service
)
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY percent > 0
  ORDER BY ABS(percent) DESC, change_date DESC, service_code, region_code, rate_code
) <= @limit
ORDER BY ABS(percent) DESC, change_date DESC, service_code, region_code, rate_code
