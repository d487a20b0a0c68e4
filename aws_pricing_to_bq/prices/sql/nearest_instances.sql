-- Grain: in each region, the SKUs that miss the fewest of the conditions for being ordinary.
SELECT service_code, region_code, sku
FROM (SELECT service_code, region_code, sku, ${misses} AS misses FROM (${instances}) WHERE ${where})
QUALIFY misses = MIN(misses) OVER (PARTITION BY service_code, region_code)
