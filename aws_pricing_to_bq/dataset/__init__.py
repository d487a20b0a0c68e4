"""What the price dataset is. The other rooms read it through its views and functions, and the loader writes it."""
