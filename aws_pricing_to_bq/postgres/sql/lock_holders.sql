SELECT concat('PostgreSQL process ', pid, ' (', concat_ws(', ', usename, NULLIF(application_name, '')), ')')
FROM pg_stat_activity
WHERE pid = ANY(pg_blocking_pids({pid}))
