-- Grain: one row per region, instance type and system with a Spot price. Each feed gives its last sample up to the day.
WITH latest AS (
  SELECT feed, MAX(sampled_on) AS sampled_on
  FROM spot_days
  WHERE sampled_on <= @as_of
  GROUP BY feed
)

SELECT
  samples.region_code,
  samples.instance_type,
  samples.operating_system,
  MAX(samples.hourly) AS hourly,
  'USD' AS currency,
  MAX(samples.interruption) AS interruption,
  MAX(IF(samples.feed = 'prices', samples.sampled_on, NULL)) AS sampled_on,
  MAX(IF(samples.feed = 'advisor', samples.sampled_on, NULL)) AS interruption_sampled_on
FROM aws_spot_history AS samples
JOIN latest ON latest.feed = samples.feed AND latest.sampled_on = samples.sampled_on
GROUP BY samples.region_code, samples.instance_type, samples.operating_system
HAVING COUNT(samples.hourly) > 0
