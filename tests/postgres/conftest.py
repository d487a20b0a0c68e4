import json
import os
import time
from uuid import uuid4

import pytest

from aws_pricing_to_bq.dataset.tables import RUNS
from aws_pricing_to_bq.library import pg_sync
from aws_pricing_to_bq.postgres.exports import Exports
from aws_pricing_to_bq.warehouse.export_location import export_bucket
from tests.conftest import ENGINES
from tests.support.postgres import running_postgres

_OURS = ("PG", "BQEXPORT", "GCSNAME", "GCSFOLDER", "BQ2PGSA", "PROXY")


def toml(keys):
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Sync:
    """A product, a file, and a schema of its own. `{s}` in a statement or a table's name stands for the schema."""

    def __init__(self, product, database, file):
        self.product, self.database, self.file = product, database, file
        self.schema = f"s_{uuid4().hex}"
        self.sql("CREATE SCHEMA {s}")

    def configure(self, *integrations, db=None, **top):
        text = f"{toml(top)}\n[db]\n{toml(self.database._asdict() if db is None else db)}"
        for each in integrations:
            text += f"\n[[integrations]]\n{toml({'name': 'rows', 'target_pg_table': '{s}.t'} | each)}"
        self.file.write_text(text.replace("{s}", self.schema), encoding="utf-8")

    def run(self, **options):
        (outcome,) = pg_sync(self.file, self.product.settings, **options)
        return outcome

    def attempt(self, query, **keys):
        self.configure({"query": query} | keys)
        return self.run()

    def copy(self, query, **keys):
        assert self.attempt(query, **keys).error is None

    def export(self, query, now=None, **keys):
        self.configure({"query": query} | keys)
        outcome = self.run(import_=False, now=now)
        assert outcome.error is None
        return outcome.export_id

    def exports(self, name="rows"):
        return Exports(export_bucket(self.product.settings, None, "pg-sync"), name)

    def line(self, exported, imported, name="rows", status="ok", table="{s}.t"):
        """The outcome as the command prints it."""
        place = f"host=127.0.0.1:{self.database.port} database={self.database.dbname} table={table}"
        return f"name={name} status={status} exported={exported} imported={imported} {place}\n".format(s=self.schema)

    def take(self, **keys):
        """Import as a machine does whose file has no query."""
        self.configure(keys)
        return self.run(export=False)

    def cli(self, *arguments):
        return self.product.cli("pg-sync", self.file, *arguments)

    def start(self, *arguments):
        return self.product.start("pg-sync", self.file, *arguments)

    def sql(self, statement):
        return self.database.run(statement.replace("{s}", self.schema))

    def rows(self, table="t"):
        return self.sql(f"SELECT * FROM {{s}}.{table} ORDER BY 1")

    def types(self, table="t"):
        where = f"attrelid = '{{s}}.{table}'::regclass AND attnum > 0"
        return dict(self.sql(f"SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE {where}"))


@pytest.fixture(autouse=True)
def _without_the_callers_variables(monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith(_OURS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", "absent")


@pytest.fixture(scope="session")
def postgres():
    # Defaults that an import must not depend on.
    hostile = {"timezone": "Asia/Kathmandu", "default_transaction_isolation": "repeatable read"}
    with running_postgres(fsync="off", autovacuum="off", jit="off", **hostile) as database:
        yield database


@pytest.fixture
def make_sync(make_product, postgres, tmp_path):
    def make(engine):
        product = make_product(engine, tmp_path / "prices")
        if engine == "duckdb":
            product.warehouse.define([RUNS])  # so that there is a file
        return Sync(product, postgres, tmp_path / "sync.toml")

    return make


@pytest.fixture(params=ENGINES)
def sync(request, make_sync):
    return make_sync(request.param)


@pytest.fixture
def local_sync(make_sync):
    return make_sync("duckdb")


@pytest.fixture
def cloud_sync(make_sync):
    return make_sync("bigquery")
