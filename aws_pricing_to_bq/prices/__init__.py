"""Questions about prices: each is a view or table function, with a thin function on top."""
