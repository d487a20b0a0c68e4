SELECT relkind = 'v', row_security_active(oid) FROM pg_class WHERE oid = {oid}
