"""One DuckDB file, with a folder beside it for staging."""
