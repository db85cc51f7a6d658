from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from urllib.request import Request as Ask

import pytest

from ekwscraper.sandbox.server import RESET, Request, serving
from ekwscraper.sandbox.shop import BENIGN, LIES, Shop, rewrite


def get(shop, path, time=0.0, **query):
    return shop(Request("GET", path, query, {"host": "127.0.0.1"}, b"", time))


def whole_site(shop):
    listings = [get(shop, "/catalog", page=str(number)) for number in (1, 2, 3)]
    return [(r.status, r.body) for r in listings + [get(shop, p.path) for p in shop.products]]


@pytest.mark.parametrize("fault", LIES | BENIGN)
def test_each_fault_shows_and_only_real_changes_alter_the_truth(fault):
    shop = Shop()
    site, truth = whole_site(shop), shop.truth()
    shop.set(fault=fault)
    assert whole_site(shop) != site
    assert (shop.truth() != truth) == (fault in ("sale", "growth"))


def test_days_bring_a_little_churn_and_can_be_repeated():
    shop = Shop(items=300)
    before = shop.truth()
    shop.set(day=1)
    assert 0 < sum(row not in before for row in shop.truth()) < 40
    assert "<lastmod>2025-01-02" in get(shop, "/sitemap.xml").body
    shop.set(day=0)
    assert shop.truth() == before


@pytest.mark.parametrize(
    ("fault", "served", "status"),
    [("rate_limit", 20, 429), ("maintenance", 30, 503), ("outage", 30, RESET)],
)
def test_trouble_starts_and_passes(fault, served, status):
    shop = Shop()
    shop.set(fault=fault)
    statuses = [get(shop, "/", time=100 + n / 100).status for n in range(35)]
    assert statuses == [200] * served + [status] * (35 - served)
    assert get(shop, "/", time=110).status == 200


def test_an_etag_holds_until_a_test_adds_its_own_lie():
    shop, fetch = Shop(), build_opener(ProxyHandler({})).open
    with serving(shop) as server:
        with fetch(server.url) as first:
            again = Ask(server.url, headers={"If-None-Match": first.headers["ETag"]})
        with pytest.raises(HTTPError, match="304"):
            fetch(again)
        shop.set(fault=rewrite("48 products", "many products"))
        with fetch(again) as changed:
            assert b"many products" in changed.read()
