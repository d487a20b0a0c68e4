"""MONEY_MUL and MONEY_DIV, which our own SQL uses because they are exact to 10 places on both engines."""

import re

_MONEY_CALL = re.compile(r"\bMONEY_(MUL|DIV)\(")


def expand_money(sql: str) -> str:
    """Writes the calls out. Each argument is repeated many times, so pass columns rather than long expressions."""
    while calls := list(_MONEY_CALL.finditer(sql)):
        call = calls[-1]  # the last one has no other inside it
        arguments, end = _arguments(sql, call.end())
        a, b = (f"CAST({argument} AS BIGNUMERIC)" for argument in arguments)
        exact = _product(a, b) if call[1] == "MUL" else _quotient(a, b)
        sql = f"{sql[: call.start()]}CAST(ROUND({exact}, 10) AS BIGNUMERIC){sql[end:]}"
    return sql


def _product(a: str, b: str) -> str:
    """To 18 decimals. DuckDB adds the scales of a product and has 38 digits, so the parts are multiplied apart."""
    a_fraction, b_fraction = f"({a} - TRUNC({a}))", f"({b} - TRUNC({b}))"
    return f"({a} * TRUNC({b}) + TRUNC({a}) * {b_fraction} + TRUNC({a_fraction} * {b_fraction}, 18))"


def _quotient(a: str, b: str) -> str:
    """DuckDB divides decimals as floats, so this is an estimate plus the estimate of its exact remainder."""
    estimate = f"CAST(ROUND({_estimate(a, b)}, 6) AS BIGNUMERIC)"
    return f"({estimate} + {_estimate(f'({a} - {_product(estimate, b)})', b)})"


def _estimate(a: str, b: str) -> str:
    return f"CAST(CAST({a} AS FLOAT64) / NULLIF(CAST({b} AS FLOAT64), 0) AS BIGNUMERIC)"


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
