"""Writes JSON as AWS lays it out, streaming."""

from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring as quoted
from typing import Any, NamedTuple

import msgspec


class Members(NamedTuple):
    """An object whose members are made as they are written."""

    pairs: Iterable[tuple[str, Any]]


def aws_json(value: Any, indent: str = "") -> Iterator[str]:
    if isinstance(value, dict | Members):
        inner, separator = indent + "  ", "{\n"
        for key, member in value.items() if isinstance(value, dict) else value.pairs:
            if type(member) is str:
                yield f"{separator}{inner}{quoted(key)} : {quoted(member)}"
            else:
                yield f"{separator}{inner}{quoted(key)} : "
                yield from aws_json(member, inner)
            separator = ",\n"
        yield "{ }" if separator == "{\n" else f"\n{indent}}}"
    elif isinstance(value, list | Iterator):
        separator = "[ "
        for item in value:
            yield separator
            yield from aws_json(item, indent)
            separator = ", "
        yield "[ ]" if separator == "[ " else " ]"
    else:
        yield msgspec.json.encode(value).decode()
