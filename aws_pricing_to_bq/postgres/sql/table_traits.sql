SELECT relkind = 'v', relkind = 'v' OR row_security_active(oid) FROM pg_class WHERE oid = {oid}
