SELECT export_id, method FROM {ledger} WHERE integration = {integration} AND target_table = {target}
