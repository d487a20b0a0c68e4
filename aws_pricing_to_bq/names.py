"""Names as people type them, and lists of names in messages."""

import re
from collections.abc import Iterable

Names = str | Iterable[str] | None


def folded(name: str) -> str:
    """Without letter case, spaces or punctuation: `Usage Type`, `usage_type` and `usagetype` are one."""
    return re.sub(r"[\W_]", "", name.lower())


def listed(names: Names) -> list[str]:
    """One name or several, trimmed and each once."""
    texts = [names] if isinstance(names, str) else names or ()
    return list(dict.fromkeys(name for text in texts if (name := text.strip())))


def split(names: Names) -> list[str]:
    """The same, for names that cannot hold a comma, so that one separates them."""
    return listed(part for text in listed(names) for part in text.split(","))


def some(names: Iterable[object], limit: int = 3) -> str:
    """The first few, and a count of the rest."""
    distinct = sorted({str(name) for name in names})
    rest = len(distinct) - limit
    return ", ".join(distinct[:limit]) + (f" and {rest:,} more" if rest > 0 else "")
