-- The load has checked its clock, so a day after tomorrow is from a wrong one, and would hide every later sample.
DELETE FROM aws_spot_history WHERE feed = @feed AND (sampled_on = @day OR sampled_on > @tomorrow);

DELETE FROM spot_days WHERE feed = @feed AND (sampled_on = @day OR sampled_on > @tomorrow);

INSERT INTO aws_spot_history (sampled_on, feed, region_code, instance_type, operating_system, hourly, interruption)
SELECT @day, @feed, region_code, instance_type, operating_system, CAST(hourly AS BIGNUMERIC), interruption
FROM ${staged};

INSERT INTO spot_days (sampled_on, feed, row_count) VALUES (@day, @feed, @row_count)
