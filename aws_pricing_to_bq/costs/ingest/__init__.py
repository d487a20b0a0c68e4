"""From a bill's files to its daily rows."""
