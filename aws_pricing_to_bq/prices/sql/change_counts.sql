COUNTIF(change_type = 'added') AS added,
COUNTIF(change_type = 'removed') AS removed,
COUNTIF(change_type = 'repriced') AS repriced,
COUNTIF(new_price > old_price) AS up,
COUNTIF(new_price < old_price) AS down
