-- Grain: each file's first new day, and the day after its last.
SELECT service_code, region_code, offer_type, valid_from AS change_date FROM ${files}
UNION ALL
SELECT service_code, region_code, offer_type, valid_to FROM ${files}
