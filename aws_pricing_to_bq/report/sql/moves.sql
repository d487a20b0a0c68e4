-- The largest cuts and rises. One repricing of EC2 would fill the list, so each service has a few places.
SELECT *
FROM (
  SELECT *
  FROM aws_pricing_changes
  WHERE change_type = 'repriced' AND percent IS NOT NULL AND new_price != old_price AND ${only}
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY service_code, new_price > old_price
    ORDER BY ABS(percent) DESC, change_date DESC, region_code, rate_code
  ) <= @per_service
)
QUALIFY ROW_NUMBER() OVER (
  PARTITION BY new_price > old_price
  ORDER BY ABS(percent) DESC, change_date DESC, service_code, region_code, rate_code
) <= @most
ORDER BY ABS(percent) DESC, change_date DESC, service_code, region_code, rate_code
