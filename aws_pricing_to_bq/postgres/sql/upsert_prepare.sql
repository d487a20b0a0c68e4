ANALYZE {incoming};
-- Unlike ON CONFLICT, UPDATE and INSERT need no unique index; but other writers must wait. Readers do not.
LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE
