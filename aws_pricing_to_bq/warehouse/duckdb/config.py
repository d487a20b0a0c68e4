"""How every DuckDB connection is opened."""

from typing import Any

import duckdb

from aws_pricing_to_bq.machine import usable_cpus

Connection = duckdb.DuckDBPyConnection

_MEMORY_PER_THREAD_MB = 200


def offline_config(memory_mb: int) -> dict[str, Any]:
    """Within that memory, and never downloading an extension."""
    return {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": f"{memory_mb}MiB",
        "threads": max(1, min(usable_cpus(), memory_mb // _MEMORY_PER_THREAD_MB)),
    }
