"""Says whom an import is waiting for. The waiting connection cannot, so a second one looks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from psycopg import sql

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import tell
from aws_pricing_to_bq.postgres.config import Database, Integration
from aws_pricing_to_bq.postgres.database import Connection, connected, statement

_LOOK_EVERY_S = 2


@contextmanager
def bounded_lock_waits(connection: Connection, db: Database, integration: Integration) -> Iterator[None]:
    """Goes inside a transaction."""
    connection.execute(statement("lock_timeout", limit=sql.Literal(f"{round(integration.lock_timeout * 1000)}ms")))
    is_over, blockers = Event(), statement("lock_holders", pid=sql.Literal(connection.info.backend_pid))

    def watch() -> None:
        if is_over.wait(_LOOK_EVERY_S):
            return
        with suppress(PricingError), connected(db) as second:  # the server may allow no second connection
            while not (holders := ", ".join(holder for (holder,) in second.execute(blockers))):
                if is_over.wait(_LOOK_EVERY_S):
                    return
            limit = f"; giving up after {integration.lock_timeout:g} s" if integration.lock_timeout else ""
            tell(f"{integration.name}: waiting for a lock that is held by {holders}{limit}")

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
