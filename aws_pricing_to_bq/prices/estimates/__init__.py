"""What a list of things in everyday words costs a month."""
