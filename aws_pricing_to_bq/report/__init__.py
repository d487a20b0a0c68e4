"""Self-contained HTML pages, made from the rows of `prices` and `costs`."""
