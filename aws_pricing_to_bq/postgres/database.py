"""The connection to PostgreSQL, our statements for it, and its errors in one line."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from psycopg import sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import Database, TableName
from aws_pricing_to_bq.warehouse.sql_files import SqlFiles

Connection = psycopg.Connection[tuple[Any, ...]]

_CONNECT_TIMEOUT_S = 30
_DETAIL_CHARACTERS = 300
_FILES = SqlFiles(__file__)


@contextmanager
def connected(db: Database) -> Iterator[Connection]:
    options = db.model_dump(exclude={"dbtype", "password", "ssl"}, exclude_none=True)
    if db.ssl:
        options.setdefault("sslmode", "verify-full")
    if db.password:
        options["password"] = db.password.get_secret_value()
    try:
        connection = psycopg.connect(
            **options,
            autocommit=True,
            prepare_threshold=None,  # a pooler may not keep prepared statements
            client_encoding="UTF8",
            connect_timeout=os.environ.get("PGCONNECT_TIMEOUT") or _CONNECT_TIMEOUT_S,
            fallback_application_name="aws-pricing-to-bq",
        )
    except psycopg.Error as error:
        raise PricingError(f"cannot connect to PostgreSQL: {error}") from None
    # Whatever the server's default: after waiting for a lock, we must see what its holder committed.
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    with translate_errors(), connection:
        yield connection


def destination(connection: Connection) -> tuple[str, str]:
    """The host and the database that were reached, whichever file or variable named them."""
    info = connection.info
    return f"{info.hostaddr if os.environ.get('PGHOSTADDR') else info.host}:{info.port}", info.dbname


def statement(name: str, /, **parts: sql.Composable) -> sql.Composed:
    """A file of ours with its `{names}` filled. Values go in as `sql.Literal`, as a name may hold a `%`."""
    return sql.SQL(cast(Any, _FILES(name))).format(**parts)


def oid_of(table: TableName) -> sql.Composed:
    """NULL if there is no such table."""
    return sql.SQL("to_regclass({})").format(sql.Identifier(*table).as_string())


def listed(names: Iterable[str], *table: str) -> sql.Composed:
    return sql.SQL(", ").join(sql.Identifier(*table, name) for name in names)


def lock(connection: Connection, *subject: str) -> None:
    """Wait for other importers of the subject, and hold them off until this transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('aws-pricing-to-bq'), hashtext(%s))", [repr(subject)])


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            raise PricingError("another session held a lock for too long; end it, or raise lock_timeout") from error
        told = error.diag  # COPY names the column in the context
        place = (told.context or "").splitlines()[-1:]
        parts = (told.message_primary or str(error), told.message_detail, *place, told.message_hint)
        raise PricingError("; ".join(part[:_DETAIL_CHARACTERS] for part in parts if part)) from error
