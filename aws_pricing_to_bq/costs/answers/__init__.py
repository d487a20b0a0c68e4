"""Questions about the bill."""
