import pytest

from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.prices.catalog import publish_catalog


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("catalog"))
    publish_catalog(tree)
    return tree.folder


def loaded(product):
    product.load()
    return product


@pytest.fixture(scope="session")
def local_shop(make_product, catalog):
    """The invented catalog on DuckDB, for what the engine has no part in. Tests only read it."""
    return loaded(make_product("duckdb", catalog))


@pytest.fixture(scope="module", params=ENGINES)
def shop(request, make_product, catalog, local_shop):
    """The same on each engine in turn."""
    return local_shop if request.param == "duckdb" else loaded(make_product(request.param, catalog))
