"""Names as people type them, and lists of names in messages."""

import re
from collections.abc import Iterable

Names = str | Iterable[str] | None

# What a usage type begins with in most regions, in lower case: eu-, usw2-, aps5-.
REGION_PREFIX = "^(?:eu|(?:af|ap|ca|cn|eu|il|me|mx|sa|ug|us)[a-z]{1,2}[0-9]{1,2})-"


def folded(name: str) -> str:
    """Without letter case, spaces or punctuation: `Usage Type`, `usage_type` and `usagetype` are one."""
    return re.sub(r"[\W_]", "", name.lower())


def split(names: Names) -> list[str]:
    texts = [names] if isinstance(names, str) else names or ()
    return [name for text in texts for part in text.split(",") if (name := part.strip())]


def some(names: Iterable[object], most: int = 3) -> str:
    """The first few, and a count of the rest."""
    distinct = sorted({str(name) for name in names})
    rest = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {rest:,} more" if rest > 0 else "")
