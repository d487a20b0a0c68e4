"""Translates a user's query so that DuckDB gives BigQuery's values, and refuses what it cannot make equal.

Our own SQL avoids these differences, and skips this step. tests/expressions.sql has an example of each.
"""
