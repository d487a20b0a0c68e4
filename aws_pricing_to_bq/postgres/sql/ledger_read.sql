SELECT export_id, method, row_count IS NULL, imported_at
FROM {ledger}
WHERE integration = {integration} AND target_table = {target}
