import json
import threading

import pytest

from ekwscraper.sandbox.server import serving
from ekwscraper.store import open_store
from tests import ledger
from tests.support import crawl_command


@pytest.fixture
def pages(product):
    product.configure("selectors/ledger.yaml", ledger.LOOKUP)
    product.configure("selectors/site.yaml", ledger.SITE)
    pages = ledger.Pages({f"k{n:02}": {"value": n} for n in range(60)})
    with serving(pages) as pages.server:
        yield pages


def stale(product, source):
    return [record["key"] for record in product.export(source) if record["_meta"]["stale"]]


def test_not_found_is_an_outcome_and_a_failure_is_partial(any_product, pages):
    assert any_product.crawl("ledger", pages.server.url, keys="k01,k02,k03,nope").code == 0
    pages["k01"] = {"broken": True}
    del pages["k02"]
    done = any_product.crawl("ledger", pages.server.url, keys="k01,k02,k03")
    assert done.code == 3
    assert "k01 quarantined" in done.out and "k02 not found" in done.out
    assert stale(any_product, "ledger") == ["k01", "k02"]


@pytest.mark.parametrize(("complete", "left", "doubted"), [(True, 59, []), (False, 60, ["k07"])])
def test_only_a_complete_crawl_removes(product, pages, complete, left, doubted):
    product.crawl("site", pages.server.url)
    del pages["k07"]
    pages.complete = complete
    product.crawl("site", pages.server.url)
    assert (len(product.export("site")), stale(product, "site")) == (left, doubted)


def test_feeds_get_published_records_only_and_logs_get_none(product, pages, tmp_path):
    pages["k01"], pages["k02"] = {"broken": True}, {"value": "=PRIVATE()"}
    feed, sheet = tmp_path / "feed.jsonl", tmp_path / "feed.csv"
    done = product.crawl(
        "ledger", pages.server.url, "-O", feed, "-O", sheet, "-L", "DEBUG", keys="k01,k02"
    )
    assert [json.loads(line) for line in feed.read_text().splitlines()] == product.export("ledger")
    assert "'=PRIVATE()" in sheet.read_text()
    assert "PRIVATE" not in done.err


@pytest.mark.parametrize("end", ["kill", "interrupt"])
def test_the_same_command_finishes_a_crawl_that_was_cut_short(any_product, pages, end):
    reached, go_on = threading.Event(), threading.Event()

    def pausing(request):
        if request.path == "/k40" and not reached.is_set():
            with open_store() as store:
                visits = store.visits(next(store.runs()))
                while visits.get("k39").status != "parsed":
                    go_on.wait(0.01)
            reached.set()
            go_on.wait(0.5)
        return pages(request)

    with serving(pausing) as server:
        crawl = any_product.start(*crawl_command("site", server.url))
        assert reached.wait(60)
        getattr(crawl, end)()
        assert any_product.export("site") == []
        server.log.clear()
        assert any_product.crawl("site", server.url).code == 0
    assert len(any_product.export("site")) == 60
    assert not {request.path for request in server.log} & {"/k00", "/k39"}
    assert [(run["id"], run["verdict"]) for run in any_product.runs("site")] == [(1, "published")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"keys": "a", "kyes": "a"}, "no argument 'kyes'"),
        ({"keys": "a", "rate": "fast"}, "rate must be"),
        ({"keys": "a", "base_url": "127.0.0.1"}, "base_url must be"),
    ],
)
def test_a_wrong_argument_exits_2_before_any_request(product, pages, arguments, message):
    done = product.crawl("ledger", pages.server.url, **arguments)
    assert (done.code, message in done.err, pages.server.log) == (2, True, [])


def test_a_resumed_crawl_is_listed_before_the_runs_between_its_sittings(product, pages, tmp_path):
    pages.update({f"k{n}": {"broken": True} for n in range(10, 20)})
    assert product.crawl("site", pages.server.url, "-s", "BREAKER_COOL_DOWN=0").code == 5
    (file := tmp_path / "page").write_text('{"key": "z", "value": 1}')
    product.run("import", "site", file)
    product.crawl("site", pages.server.url)
    assert [(run["id"], run["kind"]) for run in product.runs("site")] == [
        (1, "crawl"),
        (2, "import"),
    ]


def test_test_data_never_joins_real_data(product, pages):
    with open_store() as store, store.writing("ledger") as lease:
        lease.change(lambda head: setattr(head, "origin", "real"))
    done = product.crawl("ledger", pages.server.url, keys="k01")
    assert (done.code, "never mix" in done.err, pages.server.log) == (2, True, [])
