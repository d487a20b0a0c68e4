"""Reads `.sql` files. `${name}` takes a piece of our own SQL; values are always `@name` parameters."""

import re
from functools import cache
from pathlib import Path
from string import Template

_MONEY_CALL = re.compile(r"\bMONEY_(MUL|DIV)\(")


class SqlFiles:
    """The `sql` folder beside a module: `SQL = SqlFiles(__file__)`, then `SQL("name")`."""

    def __init__(self, module_file: str) -> None:
        self._folder = Path(module_file).with_name("sql")

    def __call__(self, name: str, /, **fragments: str) -> str:
        template = Template(_read(self._folder / f"{name}.sql"))
        return expand_money(template.safe_substitute(fragments))  # safe: a JSON path has a bare $


@cache
def _read(path: Path) -> str:
    # Without its comment lines, a file can be a fragment of another.
    return re.sub(r"(?m)^\s*--.*\n", "", path.read_text(encoding="utf-8")).strip().removesuffix(";")


def expand_money(sql: str) -> str:
    """Write out MONEY_MUL(a, b) and MONEY_DIV(a, b), which are exact to 10 places on both engines.

    Each argument is repeated many times, so pass columns rather than long expressions.
    """
    while calls := list(_MONEY_CALL.finditer(sql)):
        call = calls[-1]  # the last one has no other inside it
        arguments, end = _arguments(sql, call.end())
        a, b = (f"CAST({argument} AS BIGNUMERIC)" for argument in arguments)
        exact = _product(a, b) if call[1] == "MUL" else _quotient(a, b)
        sql = f"{sql[: call.start()]}CAST(ROUND({exact}, 10) AS BIGNUMERIC){sql[end:]}"
    return sql


def _product(a: str, b: str) -> str:
    return _OWN("money_product", a=a, b=b)


def _quotient(a: str, b: str) -> str:
    estimate = f"CAST(ROUND({_OWN('money_estimate', a=a, b=b)}, 6) AS BIGNUMERIC)"
    return f"({estimate} + {_OWN('money_estimate', a=f'({a} - {_product(estimate, b)})', b=b)})"


def _arguments(sql: str, start: int) -> tuple[list[str], int]:
    arguments, depth = [], 0
    for mark in re.compile(r"'[^']*'|[(),]").finditer(sql, start):
        if depth == 0 and mark[0] in ",)":
            arguments.append(sql[start : mark.start()].strip())
            start = mark.end()
            if mark[0] == ")":
                break
        depth += (mark[0] == "(") - (mark[0] == ")")
    return arguments, start


_OWN = SqlFiles(__file__)
