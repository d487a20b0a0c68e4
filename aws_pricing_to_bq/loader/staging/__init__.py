"""Streams offer files through worker processes into shards, which the warehouse reads as tables."""
