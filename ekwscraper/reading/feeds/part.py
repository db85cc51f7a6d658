"""Some rows of a feed, with what it takes to read them apart from the rest."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ekwscraper.messages import FOR_STORE, MessageText
from ekwscraper.reading.feeds.formats import Format
from ekwscraper.reading.page import RawPage

FEED = "feed"
"""The role of a feed that a crawl fetched, and of its parts."""

MARK = b'{"feed_part": '

_FLAW = TypeAdapter[str | None](MessageText | None)


class FeedRow(NamedTuple):
    place: str
    """For a person: "line 17". It has no comma."""
    value: Any
    """An element's XML, a JSON value, or a list of cells."""
    flaw: str | None = None
    """Why it cannot be read, if cutting it out has shown that."""


@dataclass(frozen=True)
class FeedPart:
    format: Format
    rows: list[FeedRow]
    header: list[str] = field(default_factory=list)
    file: str = ""
    """The hash of the whole file, so that an unchanged row in a new file is new evidence."""
    is_start: bool = False
    """It stands for a longer feed, in a trial."""
    above: list[str] = field(default_factory=list)
    """The text over a table's header, which may say what its prices are."""

    def as_page(self, origin: RawPage) -> RawPage:
        """One row a line. `origin` says where and when the feed arrived."""
        about = json.dumps({name: value for name, value in vars(self).items() if name != "rows"})
        stored = ((*row[:2], _FLAW.dump_python(row.flaw, context=FOR_STORE)) for row in self.rows)
        rows = ",\n".join(json.dumps(row, ensure_ascii=False, default=float) for row in stored)
        body = MARK + f'{about}, "rows": [\n{rows}\n]}}\n'.encode(errors="backslashreplace")
        headers = {"content-type": "application/json"}
        url = origin.url.partition("?")[0]  # A feed's query tends to hold the customer's token.
        return replace(origin, url=url, body=body, encoding="utf-8", headers=headers)

    @staticmethod
    def of(page: RawPage) -> "FeedPart | None":
        if not page.body.startswith(MARK):
            return None
        try:
            stored = json.loads(page.body)
            rows = [
                FeedRow(at, value, flaw and _FLAW.validate_python(flaw))
                for at, value, flaw in stored["rows"]
            ]
            return FeedPart(rows=rows, **stored["feed_part"])
        except (ValueError, KeyError, TypeError):
            return None
