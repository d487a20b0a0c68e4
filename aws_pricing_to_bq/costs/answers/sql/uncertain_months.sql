-- Grain: billing period. Lines of stored format 1 have no `lacks_amounts`.
SELECT date_month, LOGICAL_OR(lacks_amounts) AS lacks_amounts, LOGICAL_OR(lacks_amounts IS NULL) AS is_read_earlier
FROM cur_kinds
GROUP BY date_month
