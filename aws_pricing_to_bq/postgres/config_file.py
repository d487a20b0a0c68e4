"""Reads a TOML or EDN file, and the variables that beat it. No message repeats a value: it may be a password."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aws_pricing_to_bq.errors import PricingError, needs_extra
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.postgres.config import Config, Database, Integration
from aws_pricing_to_bq.settings import Settings

MAX_FILE_BYTES = 4_000_000

_VARIABLES = {
    "bqexport": ("export",),
    "pgimport": ("import",),
    "gcsname": ("gcs_name",),
    "gcsfolder": ("gcs_folder",),
    "bq2pgsa": ("sa_path",),
    "proxyhost": ("proxy_host",),
    "proxyuser": ("proxy_user",),
    "proxypassword": ("proxy_password",),
    "pghost": ("db", "host"),
    "pgport": ("db", "port"),
    "pgdatabase": ("db", "dbname"),
    "pguser": ("db", "user"),
    "pgpassword": ("db", "password"),
    "pgsslmode": ("db", "sslmode"),
    "pgsslrootcert": ("db", "sslrootcert"),
    "pgsslcert": ("db", "sslcert"),
    "pgsslkey": ("db", "sslkey"),
}
_Variables: type[BaseSettings] = type(
    "Variables",
    (BaseSettings,),
    {
        "model_config": Settings.model_config | SettingsConfigDict(str_strip_whitespace=False),
        "__annotations__": dict.fromkeys(_VARIABLES, str),
        **dict.fromkeys(_VARIABLES, ""),
    },
)


def read_config(file: Path) -> Config:
    try:
        document = _plain(_parsed(file))
    except RecursionError:
        raise PricingError(f"{file} is nested too deeply") from None
    except ValueError as error:
        raise PricingError(f"{file}: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.setdefault("db", {}), dict):
        raise PricingError(f"{file} and its db must each be a map of keys and values")
    overridden = _apply_variables(document)
    try:
        return Config.model_validate(document)
    except ValidationError as error:
        problems = [_problem(each, overridden) for each in error.errors(include_input=False)]
        raise PricingError(f"{file}: {'; '.join(problems[:5])}") from None


def _parsed(file: Path) -> Any:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"larger than {MAX_FILE_BYTES:,} bytes")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text; save it as UTF-8") from None
    if file.suffix.lower() == ".edn":
        return _edn(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"not valid TOML: {error}") from None


def _edn(text: str) -> Any:
    with needs_extra("postgres"):
        import edn_format

    try:
        forms = edn_format.loads_all(text, write_ply_tables=False)
    except (ValueError, TypeError, NotImplementedError) as error:  # their messages quote the file
        told = re.search(r"lexpos (\d+)|,(\d+)\)$", str(error))
        line = told and text.count("\n", 0, int(told[1] or told[2])) + 1
        hint = f" at line {line}" if line else "; is a bracket left open, or a key without a value?"
        raise ValueError(f"not valid EDN{hint}") from None
    if len(forms) != 1:
        raise ValueError("an EDN file must hold exactly one map")
    return forms[0]


def _plain(value: Any) -> Any:
    """`:target-pg-table` and `target_pg_table` become one key. Nil and empty text count as unset."""
    if isinstance(value, Mapping):
        if any(type(key).__name__ == "Symbol" for key in value):  # perhaps a word of an unquoted password
            raise ValueError("every key must be a keyword, and text must be in quotes")
        keys = [str(_plain(key)).strip().lower().replace("-", "_").removesuffix("?") for key in value]
        if len(set(keys)) < len(keys):
            raise ValueError("a key is set twice, in two spellings")
        return {key: _plain(each) for key, each in zip(keys, value.values(), strict=True) if each not in (None, "")}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(each) for each in value]
    return getattr(value, "name", value)  # of an EDN keyword or symbol


def _apply_variables(document: dict[str, Any]) -> dict[tuple[str, ...], str]:
    overridden = {}
    for variable, value in _Variables().model_dump(exclude_defaults=True).items():
        place = _VARIABLES[variable]
        section = document["db"] if place[0] == "db" else document
        if str(section.get(place[-1], value)).strip().lower() != value.strip().lower():
            log.warning("the variable %s overrules the file's %s", variable.upper(), ".".join(place))
        section[place[-1]] = value
        overridden[place] = variable.upper()
    if os.environ.get("PGHOSTADDR") and "host" in document["db"]:  # libpq reads this one itself
        log.warning("the variable PGHOSTADDR overrules the file's db.host")
    return overridden


def _problem(error: Any, overridden: dict[tuple[str, ...], str]) -> str:
    place = error["loc"]
    words = [f"#{part + 1}" if isinstance(part, int) else part for part in place]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = _unknown_key(place)
    elif place == ("integrations",) and error["type"] == "tuple_type":
        message = "must be a list; in TOML, head each one with [[integrations]]"
    where = overridden.get(place) or " ".join(words)
    return f"{where}: {message}" if where else message


def _unknown_key(place: tuple[Any, ...]) -> str:
    if place[-1] in _keys_of(Config):
        return "it belongs at the top level; in TOML, put it above the first [section]"
    known = _keys_of({"db": Database, "integrations": Integration}.get(place[0], Config))
    nearest = get_close_matches(place[-1], known, 1)
    return f"unknown key; did you mean {nearest[0]}?" if nearest else f"unknown key; use {', '.join(known)}"


def _keys_of(section: Any) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]
