SELECT number, fault
FROM (SELECT row_number() OVER () AS number, CASE ${faults} END AS fault FROM ${rows})
WHERE fault IS NOT NULL
LIMIT 1
