"""The user's own bill: Cost and Usage Report deliveries, and the models built on them."""
