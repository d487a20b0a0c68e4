"""AWS's side: fetching, indexes, typed records, the two readers and flattening. Knows no warehouse."""
