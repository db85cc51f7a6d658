"""Generate a register, render it, damage it at random: the answer is right, or there is none.

EKWSCRAPER_TEST_SEEDS=20000 tries more registers than the suite has time for.
"""

import os
from dataclasses import replace
from random import Random

import pytest

from ekwscraper.reading.page import RawPage
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import load_source
from ekwscraper.sandbox.viewer import clean, invent, render
from tests.ekw_flow.damage import DAMAGES
from tests.ekw_flow.truth import NOW, known, stated

SEEDS = int(os.environ.get("EKWSCRAPER_TEST_SEEDS", 200))


@pytest.fixture(scope="module")
def source():
    return load_source("ekw")


def read(source, register, pages, crawled):
    """As a crawl hands pages over, or as an import does: without roles, sorted by content."""
    raw = [
        RawPage("http://127.0.0.1/", html.encode(), NOW, role=role if crawled else None)
        for role, html in pages.items()
    ]
    ours = [page for page in raw if crawled or source.place(page) == register.number]
    return source.read(Dossier(register.number, tuple(ours)))


@pytest.mark.parametrize("view", ["current", "full"])
def test_an_undamaged_register_reads_as_its_truth(source, view):
    for seed in range(SEEDS // 4):
        register = invent(seed)
        reading = read(source, register, render(register, NOW, view), crawled=seed % 2)
        assert (reading.violations, reading.warnings) == ((), ()), seed
        record = reading.records[0].fields
        assert stated(record) == known(register), seed
        if view == "full":
            past = [m["entry"]["amount"] for m in record["history"]["mortgages"]]
            assert past == [str(m.amount) for m in register.all_mortgages if m.struck], seed


def test_the_two_views_of_a_register_agree(source):
    for seed in range(SEEDS // 10):
        register = invent(seed)
        pages = [*render(register, NOW).values(), *render(register, NOW, "full").values()]
        reading = read(source, register, dict(enumerate(pages)), crawled=False)
        assert (reading.violations, reading.warnings) == ((), ()), seed
        assert stated(reading.records[0].fields) == known(register), seed


def damaged(seed, view):
    rng, register = Random(seed), invent(seed)
    pages = render(register, NOW, view)
    # The most tempting wrong pages are those of a register with nothing in it.
    others = [*pages.values(), *render(clean(seed + 1), NOW, view).values()]
    names = rng.choices(list(DAMAGES), k=rng.choice((1, 1, 1, 2, 3)))
    for name in names:
        role = rng.choice((*pages, "III", "III", *["IV"] * 8))
        pages[role] = DAMAGES[name](rng, pages[role], others)
    return register, pages, names


def is_forgery(register, pages, view):
    """Whether the damage left exactly the page of this register without its entries.

    That takes the loss of the entries and of their documents, around a pending application or a
    migration comment. The viewer itself shows such pages, so no reader could tell.
    """
    bare = render(replace(register, all_claims=[], all_mortgages=[]), NOW, view)
    whole = render(register, NOW, view)
    return any(_tight(whole[r]) != _tight(pages[r]) == _tight(bare[r]) for r in ("III", "IV"))


def _tight(html):
    return "".join(html.replace("<br>", "").split())


def lie(register, record):
    if record["encumbrances"] == "none" and register.encumbrances != "none":
        return "a wrong none"
    sums = [(m["amount"], m["currency"]) for m in record["mortgages"]]
    if sums != [(str(m.amount), m.currency) for m in register.mortgages]:
        return f"a lost, revived or changed mortgage: {sums}"
    return None


@pytest.mark.parametrize("view", ["current", "full"])
def test_damage_never_gives_a_wrong_none_or_loses_a_mortgage(source, view):
    lies, forgeries, refused = [], [], 0
    for seed in range(SEEDS):
        register, pages, names = damaged(seed, view)
        reading = read(source, register, pages, crawled=seed % 2)
        refused += bool(reading.violations)
        assert not reading.not_found
        assert reading.records or reading.violations
        for why in filter(None, (lie(register, record.fields) for record in reading.records)):
            (forgeries if is_forgery(register, pages, view) else lies).append((seed, names, why))
    print(f"{view}: {SEEDS} damaged, {refused} refused, wrong: {lies}, forged: {forgeries}")
    assert lies == []
    assert SEEDS / 3 < refused < SEEDS
