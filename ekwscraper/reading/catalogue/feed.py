"""A definition's `feed`: the whole catalogue in one XML, JSON, CSV or workbook file."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO

from ekwscraper.messages import N_, Message
from ekwscraper.reading import blocks
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.feeds import names
from ekwscraper.reading.feeds.file import FeedFile
from ekwscraper.reading.feeds.formats import header_key
from ekwscraper.reading.feeds.part import FeedPart
from ekwscraper.reading.limits import MB
from ekwscraper.reading.outcome import Diagnosis, Refusal, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.refusals import changed, damaged
from ekwscraper.reading.saved import read_start

TRIAL_PARTS = 25
"""`try` and fixtures hold all that they read in memory."""

_NAMES = {
    "xml": "XML",
    "json": "JSON",
    "table": N_("a table"),
    None: N_("a web page or some other file"),
}


def feed_parts(file: FeedFile, definition: CatalogueDefinition) -> Iterator[FeedPart]:
    """Raises Refusal, at once or after the parts that came before the fault."""
    assert definition.feed
    _check_format(file, definition)
    parts: Iterator[FeedPart]
    if file.format == "table":
        wanted = set(map(header_key, definition.page.columns))
        tables = file.tables(lambda found: len(wanted & found), definition.feed.sheets)
        # Other sheets may hold notes. One that lists products under other headers must fail.
        ours = [t for t in tables if 2 * t.score > len(wanted) or _lists_products(t.header)]
        best = sorted(tables, key=lambda table: -table.score)[:1]
        chosen = tables if definition.feed.sheets else ours or best
        parts = (part for table in chosen for part in file.parts(table.rows, table))
    else:
        parts = file.parts(file.items(definition.feed.each))
    if (first := next(parts, None)) is None:
        usual = "item" if file.format == "xml" else Message("list at its top")
        what = Message("rows") if file.format == "table" else definition.feed.each or usual
        start = Message(" It starts: {text!r}.", text=file.head[:100]) if file.head else ""
        message = Message("The feed has no {what}.{start}", what=what, start=start)
        raise changed("empty_feed", message)
    yield first
    yield from parts


def _lists_products(header: list[str]) -> bool:
    return bool(names.prices(header) and names.named("sku", header))


def _check_format(file: FeedFile, definition: CatalogueDefinition) -> None:
    if not (file.is_workbook or file.head.strip()):
        raise damaged("empty_file", Message("The file is empty."))
    if file.format == definition.feed_format:
        return
    page = RawPage("", file.head.encode(), datetime.min.replace(tzinfo=UTC))
    if file.format is None and (known := blocks.recognise(page)):
        raise Refusal(known)
    found, wanted = (Message(_NAMES[kind]) for kind in (file.format, definition.feed_format))
    template = N_("It is {found}, and the definition reads {wanted}.")
    raise damaged("other_format", Message(template, found=found, wanted=wanted))


def check_feed(page: RawPage, definition: CatalogueDefinition) -> Violation | None:
    """Whether an answer is plainly not the whole feed, so that asking again may help."""
    try:
        file = FeedFile(BytesIO(page.body), definition.encoding, definition.locale)
        _check_format(file, definition)
        if len(page.body) < 20 * MB and not file.is_workbook:
            for _ in feed_parts(file, definition):
                pass
    except Refusal as refusal:
        is_layout = refusal.violation.diagnosis is Diagnosis.LAYOUT_CHANGED
        return None if is_layout else refusal.violation
    return None


def arrival(path: Path) -> tuple[RawPage, IO[bytes]]:
    """Where a saved feed is from, as a page without a body, and its content. Raises Refusal."""
    return read_start(path, 0), path.open("rb")


def first_rows(content: IO[bytes], definition: CatalogueDefinition) -> FeedPart:
    """A feed's start as one part, to try a definition on. Raises Refusal."""
    file = FeedFile(content, definition.encoding, definition.locale)
    parts = feed_parts(file, definition)
    first, *rest = islice(parts, TRIAL_PARTS)
    alike = [
        part for part in (first, *rest) if (part.header, part.above) == (first.header, first.above)
    ]
    is_start = len(alike) <= len(rest) or next(parts, None) is not None
    rows = [row for part in alike for row in part.rows]
    return replace(first, rows=rows, file="", is_start=is_start)
