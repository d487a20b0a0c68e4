-- Grain: one row per clean unit.
SELECT pricing_unit, 'Compute' AS pricing_bucket FROM UNNEST(['Hour']) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'Network' FROM UNNEST(['GB-Network']) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'Processing' FROM UNNEST(['GB-Processed', 'GB-Second']) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'Storage' FROM UNNEST(['GB-Hour', 'GB-Month', 'Obj-Month', 'UsageRecord-month']) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'IO'
FROM UNNEST([
  'GB-IO', 'IOs', 'IOPS-Mo', 'GiBps-mo', 'ReadCapacityUnit-Hrs', 'WriteCapacityUnit-Hrs', 'ReadRequestUnits',
  'WriteRequestUnits'
]) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'Monthly'
FROM UNNEST([
  'Software-Month', 'Hardware-Month', 'User-Month', 'DNS-Month', 'Object-Month', 'Face-Month', 'Tag-Month',
  'SecurityCheck-Month', 'CPU-Month', 'Support-Month'
]) AS pricing_unit
UNION ALL
SELECT pricing_unit, 'Request'
FROM UNNEST([
  'Request', 'Alarms', 'ConfigRuleEvaluations', 'ConfigurationItemRecorded', 'Count', 'Events', 'HostedZone', 'Keys',
  'Message', 'Messages', 'Metrics', 'Metric Datapoints', 'Notifications', 'Secrets', 'State Transitions', 'URL'
]) AS pricing_unit
