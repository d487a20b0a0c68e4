-- The newest day first, and in it the largest moves.
SELECT *
FROM ${feed}
WHERE ${where}
ORDER BY change_date DESC, ABS(percent) DESC NULLS LAST, service_code, region_code, rate_code, change_type
${limit}
