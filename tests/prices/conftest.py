from functools import cache

import pytest

from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.prices.catalog import publish_catalog


@pytest.fixture(scope="session")
def catalog_on(make_product, tmp_path_factory):
    """The invented catalog, loaded today, once for each engine. Tests only read it."""
    tree = PriceTree(tmp_path_factory.mktemp("catalog"))
    publish_catalog(tree)

    @cache
    def loaded(engine):
        product = make_product(engine, tree.folder)
        product.load()
        return product

    return loaded


@pytest.fixture(params=ENGINES)
def shop(request, catalog_on):
    return catalog_on(request.param)


@pytest.fixture
def local_shop(catalog_on):
    """For what the engine has no part in."""
    return catalog_on("duckdb")
