import pytest

from ekwscraper.politeness.breaker import Breaker, Circuit
from ekwscraper.politeness.refusals import Stop, not_permitted
from ekwscraper.reading.outcome import Diagnosis, Violation
from ekwscraper.sandbox.server import Reply, serving
from ekwscraper.sandbox.shop import Shop
from tests import ledger
from tests.politeness.stand_in import KEYS

BROKEN = Violation("missing", Diagnosis.LAYOUT_CHANGED, "Private words.")


def run(circuit, now, subjects, bad, parser="1"):
    """The subjects that a crawl fetches, a listing page of eight at a time."""
    breaker, fetched = Breaker(circuit, parser, 5, 300, now), []

    def fetch(subjects):
        for subject in subjects:
            breaker.check()
            fetched.append(subject)
            breaker.failed(subject, BROKEN, now) if subject in bad else breaker.succeeded(subject)

    postponed = []
    try:
        for start in range(0, len(subjects), 8):
            page = breaker.ordered(subjects[start : start + 8])
            postponed += filter(breaker.postpones, page)
            fetch(subject for subject in page if subject not in postponed)
        fetch(breaker.ordered(postponed))
    except Stop as stop:
        assert stop.violation.diagnosis is Diagnosis.LAYOUT_CHANGED
    return fetched


def test_scattered_repeated_and_disallowed_failures_leave_it_closed():
    circuit = Circuit()
    assert run(circuit, 0, KEYS, bad={*KEYS} - {"k04", "k09"}) == KEYS
    breaker = Breaker(circuit, "1", 5, 300, 0)
    for key in KEYS:
        breaker.failed("k11", BROKEN, 0)
        breaker.failed(key, not_permitted("robots", ""), 0)
    assert circuit.state(0) == "closed"


def test_one_probe_after_each_ever_longer_cool_down():
    circuit = Circuit()
    times = (0, 299, 300, 899, 900, 2099, 2100)
    assert [len(run(circuit, now, KEYS, bad=KEYS)) for now in times] == [5, 0, 1, 0, 1, 0, 1]
    assert circuit.trips == [0]
    assert "Private" not in circuit.model_dump_json() and "k00" not in circuit.model_dump_json()


@pytest.mark.parametrize("failed_probes", [0, 1, 2])
def test_a_new_parser_earns_a_probe_at_once_and_no_subject_is_left_out(failed_probes):
    circuit = Circuit()
    for parser in range(failed_probes + 1):
        assert run(circuit, 0, KEYS, bad=KEYS, parser=str(parser))
    assert sorted(run(circuit, 0, KEYS, bad=(), parser="mended")) == KEYS
    assert (circuit.state(0), circuit.excused) == ("closed", [])


@pytest.mark.parametrize("bad", [KEYS[:5], KEYS[:9]])
def test_subjects_that_are_bad_for_good_are_left_behind(bad):
    circuit = Circuit()
    assert any("k11" in run(circuit, hour * 3600, KEYS, bad) for hour in range(12))
    assert run(circuit, 13 * 3600, KEYS, bad) == KEYS


def test_five_bad_subjects_at_the_start_cost_a_daily_crawl_one_day():
    circuit = Circuit()
    assert [len(run(circuit, day * 86400, KEYS, KEYS[:5])) for day in range(4)] == [5, 12, 12, 12]


def test_a_resumed_run_meets_its_scattered_failures_in_a_row():
    circuit, bad = Circuit(), KEYS[::2]
    run(circuit, 0, KEYS, bad)
    assert run(circuit, 60, bad, bad) == bad and circuit.state(60) == "closed"


def test_a_mended_site_loses_no_item_to_earlier_probes(product):
    def site(request):
        return Reply(status=404) if request.path in gone else shop(request)

    shop = Shop(items=30)
    paths = [item.path for item in shop.products]
    gone = {paths[1], *paths[19:24]}
    with serving(site) as server:
        assert product.crawl("shop", server.url).code == 5
        gone = {*paths}
        assert product.crawl("shop", server.url, "-sBREAKER_COOL_DOWN=0").code == 5
        gone = {paths[1]}
        assert product.crawl("shop", server.url, "-sBREAKER_COOL_DOWN=0").code == 3
    assert len(product.export("shop")) == 29


def test_a_broken_layout_costs_a_handful_of_requests(product):
    def items():
        found = [request for request in server.log if request.path.startswith("/item/")]
        server.log.clear()
        return len(found)

    shop = Shop(items=30)
    with serving(shop) as server:
        shop.set(fault="price_class")
        for extra, requests in ((), 5), ((), 0), (["-sBREAKER_COOL_DOWN=0"], 1):
            done = product.crawl("shop", server.url, *extra)
            assert (done.code, "(layout_changed)" in done.out, items()) == (5, True, requests)
        shop.set()
        assert product.crawl("shop", server.url, "-sBREAKER_COOL_DOWN=0").code == 0
    assert len(product.export("shop")) == 30


def test_other_sources_go_on_and_a_changed_definition_earns_a_probe(product, site):
    site.answers |= {f"/{key}": Reply(status=500) for key in KEYS[2:]}
    done = product.crawl("site", site.url, "-sRETRY_PATIENCE=0")
    assert (done.code, "(unavailable)" in done.out, site.asked()[-1]) == (5, True, "k06")
    site.answers.clear()
    assert product.crawl("ledger", site.url, keys="k00").code == 0
    product.configure("selectors/site.yaml", f"{ledger.SITE}watch: [value]")
    site.asked()
    assert product.crawl("site", site.url).code == 0
    assert site.asked() == ["robots.txt", "index", *KEYS[2:]]
