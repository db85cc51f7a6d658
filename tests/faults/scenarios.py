"""Commands that write, each with the store that it starts from and what it must publish."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests import ledger
from tests.support import crawl_command

KEYS = [f"k{n:02}" for n in range(12)]
FIRST = {key: 100 + 7 * n for n, key in enumerate(KEYS)}
TENFOLD = {key: 10 * value for key, value in FIRST.items()}
BROKEN = None


class Mended(ledger.Ledger):
    """A later parser, to which a broken page has the value 1."""

    def read(self, dossier):
        mend = (b'"broken": true', b'"value": 1')
        pages = tuple(replace(page, body=page.body.replace(*mend)) for page in dossier.pages)
        reading = super().read(replace(dossier, pages=pages))
        ids = {new.id: old.id for new, old in zip(pages, dossier.pages, strict=True)}
        records = (replace(r, pages=tuple(map(ids.get, r.pages))) for r in reading.records)
        return replace(reading, records=tuple(records))


class Stage:
    """An installation, a site to crawl and a folder to save pages in."""

    def __init__(self, product, pages, url, folder):
        self.product, self.pages, self.url, self.folder = product, pages, url, folder
        product.configure("selectors/ledger.yaml", ledger.LOOKUP)
        product.configure("selectors/site.yaml", ledger.SITE)

    def crawl(self, source, values, **arguments):
        self.pages.clear()
        self.pages.update({key: _page(value) for key, value in values.items()})
        return crawl_command(source, self.url, **arguments)

    def save(self, date, values):
        (folder := self.folder / date).mkdir(exist_ok=True)
        for key, value in values.items():
            page = json.dumps({"key": key, "date": date} | _page(value))
            (folder / f"{key}.json").write_text(page, encoding="utf-8")
        return ["import", "ledger", folder]

    def run(self, command, code=0):
        done = self.product.run(*command)
        assert done.code == code, done


def _page(value):
    return {"broken": True} if value is BROKEN else {"value": value}


def _without(key):
    return {name: value for name, value in FIRST.items() if name != key}


def _stale(values):
    return {key: -value for key, value in values.items()}


@dataclass(frozen=True)
class Scenario:
    source: str
    arrange: Callable[[Stage], list]
    """Returns the command."""
    code: int
    truth: dict[str, int]
    """The published values afterwards. A stale one is negative."""


def _crawl(stage):
    stage.run(stage.crawl("site", FIRST))
    return stage.crawl("site", _without("k05") | {"k01": 108, "new": 150})


def _lookup(stage):
    stage.run(stage.crawl("ledger", FIRST, keys=",".join(KEYS)))
    values = _without("k05") | {"k01": 108, "k02": BROKEN, "new": 150}
    return stage.crawl("ledger", values, keys=",".join([*KEYS, "new"]))


def _hold(stage):
    stage.run(stage.crawl("site", FIRST))
    return stage.crawl("site", TENFOLD)


def _promote(stage):
    stage.run(_hold(stage), 4)
    return ["promote", "2", "--reason", "It is real."]


def _import(stage):
    stage.run(stage.save("2025-01-01", FIRST))
    return stage.save("2025-02-01", FIRST | {"k01": 108, "k02": BROKEN, "new": 150})


def _replay(stage):
    stage.run(stage.save("2025-01-01", FIRST))
    stage.run(stage.save("2025-02-01", dict.fromkeys(["k02", "a", "b", "c", "d"], BROKEN)), 4)
    stage.product.configure("selectors/ledger.yaml", f"reader: {__name__}:Mended\n")
    return ["replay", "ledger"]


def _rollback(stage):
    stage.run(_crawl(stage))
    return ["rollback", "site"]


SCENARIOS = {
    "crawl": Scenario("site", _crawl, 0, _without("k05") | {"k01": 108, "new": 150}),
    "lookup": Scenario(
        "ledger", _lookup, 3, FIRST | {"k01": 108, "k02": -114, "k05": -135, "new": 150}
    ),
    "hold": Scenario("site", _hold, 4, _stale(FIRST)),
    "import": Scenario("ledger", _import, 3, FIRST | {"k01": 108, "k02": -114, "new": 150}),
    "replay": Scenario("ledger", _replay, 0, FIRST | dict.fromkeys(["k02", "a", "b", "c", "d"], 1)),
    "promote": Scenario("site", _promote, 0, TENFOLD),
    "rollback": Scenario("site", _rollback, 0, _stale(FIRST)),
}
