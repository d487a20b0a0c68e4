-- What differs from the archive on the day of a first load is not that load's news.
SELECT ${counts}
FROM aws_pricing_changes
WHERE change_date = @day AND NOT is_approximate
