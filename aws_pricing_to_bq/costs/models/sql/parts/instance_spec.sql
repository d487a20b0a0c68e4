-- family.size of `instance_type`: db.r6g.large, r6g.large.search and ml.r6g.large-Training are all r6g.large.
REGEXP_EXTRACT(
  REGEXP_REPLACE(LOWER(instance_type), r'^(?:db|cache|ml)\.', ''),
  r'^[a-z0-9-]+\.(?:metal-\d+xl|[a-z0-9]+)'
)
