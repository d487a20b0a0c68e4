COPY (
  WITH fields AS (
    SELECT * FROM (${typed}) WHERE CASE WHEN ${is_bad} THEN error('unreadable value') ELSE TRUE END
  ),

  dated AS (
    SELECT
      *,
      date_trunc('month', make_timestamp(epoch_us(period_start)))::DATE AS date_month,
      make_timestamp(epoch_us(usage_start))::DATE AS "date"
    FROM fields
  )

  SELECT ${columns}, (hash(${kind}) >> 1)::BIGINT AS kind_id FROM (${lines})
) TO ${target} (FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 30720, WRITE_BLOOM_FILTER false)
