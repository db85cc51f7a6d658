import asyncio
import hashlib
from itertools import pairwise

import pytest

from ekwscraper.politeness.refusals import Unfetched
from ekwscraper.politeness.robots import AGENT, Robots, Rules, shut_out
from ekwscraper.reading.page import RawPage
from ekwscraper.sandbox.server import Reply
from ekwscraper.store.rows import now
from tests.politeness.stand_in import CONTACT, RECORD

BLOCK = "<html><title>Access denied</title><h1>Access denied</h1></html>"


def answer(body, status=200):
    return RawPage("http://127.0.0.1/robots.txt", body.encode(), now(), status=status)


@pytest.mark.parametrize(
    ("body", "status", "diagnosis"),
    [
        ("", 200, None),
        ("# Solve no captcha, or access denied.\n", 200, None),
        ("User-agent: *\nDisallow: /captcha", 200, None),
        ("<html><h1>Page not found</h1></html>", 200, None),
        ("Not found", 404, None),
        (BLOCK, 200, "blocked"),
        (BLOCK, 404, "blocked"),
        ("", 401, "blocked"),
        ("", 403, "blocked"),
        ("", 429, "blocked"),
        ("", 302, "unavailable"),
        ("<html><h1>Down for maintenance</h1></html>", 200, "unavailable"),
    ],
)
def test_which_answers_close_the_site(body, status, diagnosis):
    assert getattr(shut_out(answer(body, status)), "diagnosis", None) == diagnosis


@pytest.mark.parametrize(
    ("group", "is_ours"), [("EkwScraper", True), (AGENT, True), ("scraper", False)]
)
def test_our_own_group_outranks_the_general_one(group, is_ours):
    rules = Rules(f"User-agent: *\nAllow: /\nUser-agent: {group}\nDisallow: /\nCrawl-delay: 3", 0)
    assert (rules.allow("http://127.0.0.1/a"), rules.delay) == (not is_ours, 3 * is_ours)


def test_a_crawl_delay_of_minutes_names_the_setting_that_allows_it(product, site):
    site.answers["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 120")
    done = product.crawl("site", site.url)
    assert (done.code, "THROTTLE_MAX_WAIT=121" in done.text) == (5, True)


def test_rules_are_fetched_again_after_a_day():
    texts, time = ["\ufeffUser-agent: ekwscraper\nDisallow: /a", "Sitemap: /map.xml"], 0

    async def fetch(url):
        return answer(texts.pop(0))

    async def scenario():
        nonlocal time
        robots = Robots(fetch, False, lambda: time)
        for time in 0, 86399:  # noqa: B007
            with pytest.raises(Unfetched):
                await robots.check("http://127.0.0.1/a")
        time = 86400
        assert (await robots.check("http://127.0.0.1/a")).sitemaps == ["/map.xml"]

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("reply", "diagnosis"), [(Reply(status=500), "unavailable"), (Reply(BLOCK), "blocked")]
)
def test_nothing_is_fetched_without_the_rules(product, site, reply, diagnosis):
    site.answers["/robots.txt"] = reply
    done = product.crawl("site", site.url, "-sRETRY_PATIENCE=0")
    assert (done.code, f"({diagnosis})" in done.out) == (5, True)
    assert set(site.asked()) == {"robots.txt"}


def test_a_disallowed_page_is_accounted_for_until_a_permission_opens_it(product, site):
    assert product.crawl("site", site.url).code == 0
    site.asked()
    site.answers["/robots.txt"] = Reply(status=301, headers={"Location": "/rules"})
    site.answers["/rules"] = Reply("User-agent: *\nCrawl-delay: 0.03\nDisallow: /k1")
    done = product.crawl("site", site.url)
    assert (done.code, "(not_permitted)" in done.out) == (3, True)
    assert all(b.time - a.time >= 0.03 for a, b in pairwise(site.log[1:]))
    assert site.asked()[-1] == "k09"
    assert len(product.export("site")) == 12

    product.env |= CONTACT
    digest = hashlib.sha256(product.configure("compliance/yes.txt", "Yes.").read_bytes())
    granted = f"permission: {{file: yes.txt, sha256: {digest.hexdigest()}, overrides_robots: true}}"
    product.configure("compliance/site.yaml", RECORD + granted)
    assert product.crawl("site", site.url).code == 0
