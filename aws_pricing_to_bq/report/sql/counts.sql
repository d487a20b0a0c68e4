-- Grain: one row per day and service with changes.
SELECT change_date, service_code, LOGICAL_OR(is_approximate) AS is_approximate, ${counts}
FROM aws_pricing_changes
WHERE ${where}
GROUP BY change_date, service_code
ORDER BY change_date, service_code
