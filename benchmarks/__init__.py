"""Whole processes on invented inputs, each beside its baseline in the same run. See docs/performance.md."""
