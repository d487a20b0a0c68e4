"""Filters by which an engine can skip blocks. BigQuery does so only for a filter on the table's own reference."""

from collections.abc import Collection
from typing import Any

_MAX_VALUES = 9_000  # BigQuery takes 10,000 parameters


def one_of(column: str, values: Collection[str], parameters: dict[str, Any], name: str = "") -> str:
    """A condition with one parameter for each value, which it adds to `parameters`. No values means any."""
    name = name or column.rpartition(".")[2]
    if len(values) > _MAX_VALUES:
        parameters[f"{name}_list"] = sorted(values)
        return f"{column} IN (SELECT value FROM UNNEST(@{name}_list) AS value)"
    named = {f"{name}_{index}": value for index, value in enumerate(sorted(values))}
    parameters.update(named)
    return f"{column} IN ({', '.join(f'@{each}' for each in named)})" if named else "TRUE"


def within(
    parameters: dict[str, Any],
    services: Collection[str],
    regions: Collection[str] = (),
    skus: Collection[str] = (),
    *,
    table: str = "",
) -> str:
    """On the columns by which the periods are clustered, in their order. `table` is an alias to qualify them with."""
    values = {"service_code": services, "region_code": regions, "sku": skus}
    prefix = f"{table}." if table else ""
    return " AND ".join(one_of(prefix + name, each, parameters) for name, each in values.items() if each) or "TRUE"
