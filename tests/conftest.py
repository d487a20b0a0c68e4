import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.settings import Settings
from tests.support.emulators import running_emulators
from tests.support.product import Product
from tests.support.server import serving_folder

ENGINES = ["duckdb", "bigquery"]
_GUARD = Path(__file__).parent / "support/guard"

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    for name in [name for name in os.environ if name.lower() in Settings.model_fields]:
        del os.environ[name]
    os.environ.update(
        AWS_PRICING_BASE_URL="http://127.0.0.1:9",
        AWS_EC2_METADATA_DISABLED="true",
        NO_GCE_CHECK="true",
        PYTHONPATH=str(_GUARD),
    )
    runpy.run_path(_GUARD / "sitecustomize.py")


@pytest.fixture(autouse=True, scope="session")
def _away_from_dotenv(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def emulators(tmp_path_factory):
    from tests.support.analyzer import watch_bigquery

    with running_emulators(tmp_path_factory.mktemp("emulators")) as running:
        watch_bigquery()
        yield running


@pytest.fixture(scope="session")
def make_product(request, tmp_path_factory):
    """`make_product(engine, base)` gives a product with an empty warehouse, for fixtures of any scope."""

    def make(engine, base):
        variables = {"AWS_PRICING_BASE_URL": str(base), "AWS_MAX_RETRIES": "2", "WORKER_PROCESSES": "1"}
        if engine == "bigquery":
            return Product(engine, variables | request.getfixturevalue("emulators").variables())
        return Product(engine, variables | {"DUCKDB_PATH": str(tmp_path_factory.mktemp("db") / "prices.duckdb")})

    return make


@pytest.fixture
def tree(tmp_path):
    return PriceTree(tmp_path / "prices")


@pytest.fixture
def server(tree):
    with serving_folder(tree.folder) as running:
        yield running


@pytest.fixture(params=ENGINES)
def product(request, make_product, server):
    """On each engine in turn, reading `tree` through `server`."""
    return make_product(request.param, server.url)


@pytest.fixture
def local(make_product, server):
    """On DuckDB only, for what the engine has no part in."""
    return make_product("duckdb", server.url)


@pytest.fixture
def cloud(make_product, server):
    return make_product("bigquery", server.url)
