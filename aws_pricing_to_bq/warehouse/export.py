"""What an engine says of the Parquet shards that it has written."""

from collections.abc import Sequence

import msgspec

from aws_pricing_to_bq.errors import PricingError

SHARD_PREFIX, SHARD_SUFFIX = "part-", ".parquet"


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column, or a part of one. Parquet alone cannot tell JSON from text, or TIMESTAMP from DATETIME."""

    name: str
    type: str  # GoogleSQL's name
    parts: tuple["Field", ...] = ()  # the fields of a STRUCT, or the one element of an ARRAY


class Exported(msgspec.Struct, frozen=True):
    columns: tuple[Field, ...]
    rows: int


def require_distinct(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name.lower() in seen:
            raise PricingError(f"the query has two columns named {name!r}; give one an alias")
        seen.add(name.lower())
