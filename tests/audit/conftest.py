import shutil

import pytest

from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.shop import Shop
from ekwscraper.store import open_store
from tests.support import Product


@pytest.fixture(scope="session")
def _crawled_once(tmp_path_factory):
    shop, product = Shop(items=30), Product(tmp_path_factory.mktemp("shop"))
    with serving(shop) as shop.server:
        assert product.crawl("shop", shop.server.url).code == 0
        yield shop, product.home


@pytest.fixture
def shop(_crawled_once, product):
    """On its second day, with the first one published."""
    shop, home = _crawled_once
    shutil.copytree(home, product.home)
    shop.set(day=1)
    shop.crawl = lambda: product.crawl("shop", shop.server.url)
    with open_store() as shop.store:
        shop.published = lambda: {e.key: e.exported() for e in shop.store.records("shop").all()}
        shop.last_run = lambda: next(shop.store.runs("shop"))
        yield shop
