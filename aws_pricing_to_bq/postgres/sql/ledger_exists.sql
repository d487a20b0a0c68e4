SELECT
  EXISTS (SELECT FROM pg_namespace WHERE nspname = {schema_name}),
  EXISTS (SELECT FROM pg_tables WHERE schemaname = {schema_name} AND tablename = {ledger_name})
