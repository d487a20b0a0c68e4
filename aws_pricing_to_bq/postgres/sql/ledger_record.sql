INSERT INTO {ledger} (integration, target_table, export_id, method, row_count)
VALUES ({integration}, {target}, {export_id}, {method}, {rows})
-- When `replace` refills a table that was dropped, or a skip is repeated.
ON CONFLICT DO NOTHING
