"""What to sync and where to: one model for the TOML file, BQ2PG's EDN file and the variables."""

import re
from collections import Counter
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from aws_pricing_to_bq.durations import read_duration
from aws_pricing_to_bq.errors import UsageError
from aws_pricing_to_bq.names import split
from aws_pricing_to_bq.settings import BucketName

MAX_NAME_BYTES = 63  # PostgreSQL silently cuts longer names

_PART = r'\s*("(?:[^"]|"")+"|[^."\s][^."]*)\s*'


class Method(Enum):
    append = "append"
    replace = "replace"
    upsert = "upsert"


class TableName(NamedTuple):
    schema: str
    table: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}"


class Waivers(NamedTuple):
    """Rows that the user, for one run, agrees to do without."""

    allow_gap: bool
    allow_shrink: bool
    skipped_ids: list[str]


def _table_name(text: Any) -> TableName:
    match = re.fullmatch(rf"{_PART}\.{_PART}", text) if isinstance(text, str) and text.isprintable() else None
    if not match:
        raise ValueError("write it as schema.table, such as public.prices")
    parts = [_identifier(part.strip()) for part in match.groups()]
    if any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise ValueError(f"PostgreSQL allows {MAX_NAME_BYTES} bytes in a name")
    return TableName(*parts)


def _identifier(part: str) -> str:
    """As SQL reads it. What SQL could not read without quotes is taken as written."""
    if part.startswith('"'):
        return part[1:-1].replace('""', '"')
    return part.encode().lower().decode() if re.fullmatch(r"[\w$]+", part) else part  # only ASCII folds


def _folder(text: str) -> str:
    if not re.fullmatch(r"\w[\w .=+@-]{0,199}", text):
        raise ValueError("it names a folder, so use letters, digits and _ . - and start with no . or -")
    return text


def _folders(text: str) -> str:
    return "/".join(_folder(part) for part in text.split("/") if part)


def _seconds(value: Any) -> Any:
    with suppress(UsageError):  # a bare number is seconds
        return read_duration(value).total_seconds() if isinstance(value, str) else value
    return value


def _no_connection_string(text: str) -> str:
    """The server would repeat it in its refusal, password and all."""
    if re.search(r"://|=|:.*@", text):
        raise ValueError("it looks like a URL or a connection string; give host, dbname, user and password apart")
    return text


def _file_name(text: str) -> str:
    """libpq would repeat it in its refusal."""
    if "-----BEGIN" in text:
        raise ValueError("give the path of a file, not its content")
    return str(Path(text).expanduser())


def _names(value: Any) -> Any:
    return split(value) if isinstance(value, str) else value


_LowerCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_Text = BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)
_Name = Annotated[str, _Text, AfterValidator(_no_connection_string)]
_File = Annotated[str, _Text, AfterValidator(_file_name)]
_Seconds = Annotated[float, Field(ge=0, le=7 * 86_400), BeforeValidator(_seconds)]
_Secret = Annotated[SecretStr, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)


class Database(_Section):
    """What is unset is left to libpq: its variables, .pgpass and its defaults."""

    dbtype: Annotated[Literal["postgres", "postgresql", "pgsql"], _LowerCase] = "postgresql"
    host: _Name | None = None
    port: Annotated[str, Field(pattern=r"^\d+(,\d+)*$"), _Text] | None = None
    dbname: _Name | None = None
    user: _Name | None = None
    password: _Secret | None = None
    sslmode: Annotated[_Name, _LowerCase] | None = None
    ssl: bool = False  # JDBC's word for verify-full, where no sslmode is set
    sslrootcert: _File | None = None
    sslcert: _File | None = None
    sslkey: _File | None = None


class Integration(_Section):
    name: Annotated[str, _Text, AfterValidator(_folder)]
    query: str | None = None  # a machine that only imports needs none
    target_pg_table: Annotated[TableName, BeforeValidator(_table_name)] | None = None
    method: Annotated[Method, _LowerCase] = Method.append
    key: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()
    location: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$"), _Text] | None = None
    timeout: _Seconds = 0
    lock_timeout: _Seconds = 300
    allow_shrink: bool = False

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if self.method is Method.upsert and not self.key:
            raise ValueError('upsert needs a key, such as key = ["sku"]')
        if self.method is Method.append and self.key:
            raise ValueError('append takes no key; did you mean method = "upsert"?')
        return self


class Config(_Section):
    export: bool = True
    import_: bool = Field(True, alias="import")
    gcs_name: BucketName | None = None
    gcs_folder: Annotated[str, _Text, AfterValidator(_folders)] = "pg-sync"
    keep_days: int = Field(14, ge=1, le=36_500)
    sa_path: Path | None = None
    proxy_host: _Secret | None = None  # a URL may hold a password
    proxy_user: str | None = None
    proxy_password: _Secret | None = None
    db: Database = Database()
    integrations: tuple[Integration, ...]

    @model_validator(mode="after")
    def _check_integrations(self) -> Self:
        if not self.integrations:
            raise ValueError("there are no integrations")
        names = Counter(each.name.lower() for each in self.integrations)  # some disks ignore case
        targets = Counter(each.target_pg_table for each in self.integrations if each.target_pg_table)
        for each in self.integrations:
            if names[each.name.lower()] > 1:
                raise ValueError(f"two integrations are named {each.name!r}")
            if each.method is Method.replace and each.target_pg_table and targets[each.target_pg_table] > 1:
                raise ValueError(f"{each.name!r} would replace the rows that another puts in {each.target_pg_table}")
        return self
