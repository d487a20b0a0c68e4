"""Tables and numbers as people type and save them."""
