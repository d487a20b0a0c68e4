"""The tables that are built from the bill and the price list."""
