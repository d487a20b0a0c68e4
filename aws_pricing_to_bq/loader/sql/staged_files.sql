SELECT
  file,
  service_code,
  region_code,
  offer_type,
  valid_from,
  valid_to,
  @is_archived AS is_archived,
  digest,
  version,
  publication_date,
  source_url,
  @started_at AS ingested_at,
  on_demand_date,
  reserved_date,
  includes_reserved,
  reader_revision,
  row_count,
  reserved_count,
  size_bytes,
  opened_because,
  IF(@is_archived, closed_because, NULL) AS closed_because
FROM ${files}
WHERE file IS NOT NULL
