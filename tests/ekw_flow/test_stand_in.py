"""The stand-in is worth only as much as it is strict, and like the real pages."""

import re
from urllib.parse import parse_qsl, urlencode

import pytest
from parsel import Selector

from ekwscraper.reading.page import RawPage
from ekwscraper.sandbox.server import Request
from ekwscraper.sandbox.viewer import Viewer, clean, invent, pages, render
from ekwscraper.spiders.ekw import open_tab, open_view, search
from ekwscraper.spiders.fetching import Unfetched
from tests.ekw_flow.truth import NOW

URL = f"http://127.0.0.1{pages.BASE}wyszukiwanieKW"


@pytest.fixture(scope="module")
def registers():
    return [invent(seed) for seed in range(120)]


def test_the_generator_is_repeatable_and_varied(registers):
    assert render(invent(7), NOW, "full") == render(registers[7], NOW, "full")
    assert len({register.number for register in registers}) == len(registers)
    assert len({register.kind for register in registers}) == 5
    assert {register.encumbrances for register in registers} == {"none", "present", "uncertain"}
    assert any(register.closure for register in registers)
    mortgages = [m for register in registers for m in register.all_mortgages]
    assert {m.currency for m in mortgages} == {"PLN", "CHF", "EUR", "USD"}
    for word in "ŁĄCZNA", "PRZYMUSOWA", "KAUCYJNA":
        assert any(word in m.kind for m in mortgages)
    assert any(m.struck for m in mortgages)
    assert any(len(m.sums) > 1 and not m.struck for m in mortgages)
    kinds = {getattr(h.party, "kind", "person") for r in registers for h in r.holders}
    assert len(kinds) == 4


def ask(viewer, method, step, cookie="", **form):
    body = urlencode(form).encode()
    return viewer(Request(method, pages.BASE + step, {}, {"cookie": cookie}, body, 0))


def test_a_section_needs_the_cookie_the_uuid_and_the_real_field_names():
    register = clean(1)
    viewer, (code, serial, digit) = Viewer([register, clean(2)]), register.number.split("/")
    cookie = ask(viewer, "GET", "wyszukiwanieKW").headers["Set-Cookie"].split(";")[0]
    query = {"kodEci": code, "numerKw": serial, "cyfraKontrolna": digit, "wyszukaj": "Submit"}
    assert "błąd" in ask(viewer, "POST", "wyszukiwanieKW", **query).body
    result = ask(viewer, "POST", "wyszukiwanieKW", cookie, **query).body
    tab = {"uuid": Selector(result).css("[name=uuid]").attrib["value"], "dzialKsiegi": "DIV"}
    tab |= {"kodWydzialu": code, "nrKw": serial, "cyfraK": digit, "przyciskWydrukZwykly": ""}
    assert "HIPOTEKA" in ask(viewer, "POST", "pokazWydruk", cookie, **tab).body
    other = dict(zip(("kodWydzialu", "nrKw", "cyfraK"), clean(2).number.split("/"), strict=True))
    for wrong in {"cookie": ""}, {"uuid": "x"}, {"kodEci": code}, {"dzialKsiegi": "OKLADKA"}, other:
        assert "błąd" in ask(viewer, "POST", "pokazWydruk", **{"cookie": cookie} | tab | wrong).body
    assert len(viewer.rejected) == 6


def grid(html):
    """Each table row as its cells' classes and widths, and each row's columns with rowspans."""
    for table in Selector(html).css("table.tbOdpis"):
        above = []
        for row in table.root.iter("tr"):
            above += [[int(c.get("rowspan", 1)), int(c.get("colspan"))] for c in row]
            yield row, sum(width for _, width in above)
            above = [[rows - 1, width] for rows, width in above if rows > 1]


@pytest.mark.parametrize("view", ["current", "full"])
def test_every_row_fills_a_hundred_columns(registers, view):
    html = [page for register in registers[:25] for page in render(register, NOW, view).values()]
    assert {width for page in html for _, width in grid(page)} == {100}


def shapes(pages):
    """Row shapes by label. A cell that only starts an entry or cites a basis is left out."""
    found = {}
    for row, _ in (pair for html in pages for pair in grid(html)):
        cells = [(c.get("class"), int(c.get("colspan")), (c.text or "").strip()) for c in row]
        labels = [n for n, (*_, text) in enumerate(cells) if re.search("[a-z]{3}", text)]
        if labels:
            cells = cells[labels[0] :]
            cells = cells[:-1] if cells[-1][:2] == ("csDane", 10) else cells
            found.setdefault(cells[0][2], set()).add(tuple(cell[:2] for cell in cells))
    return found


@pytest.mark.parametrize(
    ("view", "files", "at_least"),
    [("current", ["flat-2025/I*.html", "pages/I*.html"], 0.85), ("full", ["full-view/*"], 0.9)],
)
def test_rows_have_the_labels_and_shapes_of_the_real_captures(
    samples, registers, view, files, at_least
):
    paths = [path for pattern in files for path in (samples / "ekw").glob(pattern)]
    real = shapes(path.read_text(encoding="utf-8") for path in paths)
    ours = shapes(page for r in registers[:40] for page in render(r, NOW, view).values())
    shared = real.keys() & ours.keys()
    assert len(shared) >= at_least * len(real), real.keys() - shared
    assert {label: ours[label] for label in shared if not ours[label] & real[label]} == {}


def sent(build, html, *arguments):
    request = build(RawPage(URL, html.encode(), NOW), *arguments)
    fields = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
    return request.method, request.url, fields


def test_the_spider_sends_the_same_from_real_pages_as_from_the_stand_in(samples):
    register = clean(1)
    ours = render(register, NOW) | {"form": pages.form([])}
    for build, role, file, argument in [
        (search, "form", "pages/form-recaptcha.html", register.number),
        (open_view, "result", "flat-2025/result.html", False),
        (open_view, "result", "flat-2025/result.html", True),
        (open_tab, "I-O", "flat-2025/I-O.html", "IV"),
    ]:
        real = (samples / "ekw" / file).read_text(encoding="utf-8")
        *target, fields = sent(build, real, argument)
        *our_target, our_fields = sent(build, ours[role], argument)
        names = {name for name in fields if "captcha" not in name}
        assert (target, names) == (our_target, set(our_fields))
        assert all(bool(fields[name]) == bool(our_fields[name]) for name in names)


def test_a_form_with_other_fields_is_not_submitted():
    with pytest.raises(Unfetched, match="no_way_on"):
        sent(search, pages.form([]).replace('"numerKw"', '"numer"'), clean(1).number)
