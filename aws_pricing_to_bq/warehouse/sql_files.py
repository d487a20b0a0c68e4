"""Reads `.sql` files. `${name}` takes a piece of our own SQL; values are always `@name` parameters."""

import re
from functools import cache
from pathlib import Path

from aws_pricing_to_bq.warehouse.money import expand_money

_FRAGMENT = re.compile(r"\$\{(.*?)\}")


class SqlFiles:
    """The `sql` folder beside a module: `SQL = SqlFiles(__file__)`, then `SQL("name")`."""

    def __init__(self, module_file: str) -> None:
        self._folder = Path(module_file).with_name("sql")

    def __call__(self, name: str, /, **fragments: str) -> str:
        text = _read(self._folder / f"{name}.sql")
        if unknown := set(_FRAGMENT.findall(text)) - fragments.keys():
            raise KeyError(f"{name}.sql has ${{{min(unknown)}}}, and was given {', '.join(fragments) or 'nothing'}")
        return expand_money(_FRAGMENT.sub(lambda match: fragments[match[1]], text))


@cache
def _read(path: Path) -> str:
    # Without its comment lines, a file can be a fragment of another.
    return re.sub(r"(?m)^\s*--.*\n", "", path.read_text(encoding="utf-8")).strip().removesuffix(";")
