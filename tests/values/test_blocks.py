import gzip
from datetime import UTC, datetime

import pytest

from ekwscraper.reading.blocks import cut_off, recognise
from ekwscraper.reading.outcome import Failure
from ekwscraper.reading.page import RawPage, declared_encoding

MENU = "<nav>" + "<a href='/'>Power tools from 9,99 €</a>" * 200 + "</nav>"


def page(body):
    body = body.encode() if isinstance(body, str) else body
    return RawPage("http://127.0.0.1/", body, datetime.now(UTC), declared_encoding(None, body))


def in_chrome(main):
    return page(f"<html><body>{MENU}<main>{main}</main><footer>Shop</footer></body></html>")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h1>Potwierdź, że nie jesteś robotem</h1>", "blocked/captcha"),
        ("<div class='h-captcha'></div>", "blocked/captcha"),
        ("<h1>Access denied</h1><div class='g-recaptcha'></div>", "blocked/captcha"),
        ("<p>Twój adres IP został tymczasowo zablokowany.</p>", "blocked/block_page"),
        ("<h2>Zu viele Anfragen</h2>", "blocked/block_page"),
        ("<p>Too many requests. Try again later.</p>", "blocked/block_page"),
        ("<script>window._cf_chl_opt = {}</script>", "blocked/block_page"),
        ("<h1>Przerwa techniczna</h1>", "unavailable/maintenance"),
        ("<p>Le site est en maintenance.</p>", "unavailable/maintenance"),
        ("<h1>Nie znaleziono strony</h1>", "missing_pages/soft_404"),
        ("<p>We couldn’t find that product.</p>", "missing_pages/soft_404"),
        ("<div id='app'></div><script src='/a.js'></script>", "incomplete_page/empty_shell"),
        ("<div id='shop'>Ładowanie…</div>", "incomplete_page/empty_shell"),
        ("", "incomplete_page/empty_shell"),
    ],
)
def test_a_bad_page_is_known_bare_or_inside_the_site(html, expected):
    for found in recognise(page(html)), recognise(in_chrome(html)):
        assert f"{found.diagnosis}/{found.check}" == expected
        assert found.failure is Failure.FETCH


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Access Denied (paperback)</h1><p>12,99 €</p>",
        "<h1>Drill 404</h1><p>Price on request. Temporarily unavailable.</p>",
        "<h1>Drill</h1><form><div class='g-recaptcha'></div></form><div id='app'></div>",
        "<h1>Drill</h1><p>This site is protected by reCAPTCHA and its terms apply.</p>",
        "<h1>Drill</h1><noscript>Access denied without JavaScript</noscript>",
        "<h1>Drill</h1><script src='/_Incapsula_Resource'></script>",
        "<h1>Pump</h1><p>" + "It runs dry. " * 100 + "Needs no scheduled maintenance.</p>",
        "User-agent: *\nDisallow: /captcha\n# Bots that send too many requests are banned",
        '{"note": "access denied", "name": "Drill"}',
    ],
)
def test_a_page_in_an_unknown_layout_is_no_fetch_failure(html):
    assert recognise(page(html)) is None


def test_a_page_is_cut_off_wherever_it_stops():
    html = (
        "<html><head><script>end = '</body></html>'; go()</script></head>"
        "<body><div>a</div><table><tr><td>1</td></tr></table></body>"
    )
    assert cut_off(page(html + "<!-- served in 3 ms -->")) is None
    for length in range(html.index("; go"), html.rindex("</body")):
        assert cut_off(page(html[:length])).check == "cut_off"


def test_optional_end_tags_and_fragments_are_whole():
    assert cut_off(page("<!doctype html><title>a</title><div><p>b</div>")) is None
    assert cut_off(page("<li>a</li>")) is None


def test_real_pages(samples):
    for file in samples.glob("blocks/*/*.html"):
        healthy = file.parent.name == "not_a_block"
        assert (recognise(page(file.read_bytes())) is None) == healthy, file.name
    for file in samples.glob("products/*.gz"):
        real = page(gzip.decompress(file.read_bytes()))
        assert (recognise(real), cut_off(real)) == (None, None), file.name
