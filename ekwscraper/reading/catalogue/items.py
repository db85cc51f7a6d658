"""The places that records are read from: a page's items or a feed's, and their variants."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ekwscraper.messages import N_, Message
from ekwscraper.reading.catalogue import markup
from ekwscraper.reading.catalogue.data import PARENT, TableRow, held, is_data
from ekwscraper.reading.catalogue.document import Document, placed
from ekwscraper.reading.catalogue.extract import check_no_row_is_missed
from ekwscraper.reading.catalogue.furniture import own
from ekwscraper.reading.catalogue.nodes import Node
from ekwscraper.reading.catalogue.sections import Layout
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.feeds.formats import header_key, parse_xml
from ekwscraper.reading.outcome import Refusal, Violation
from ekwscraper.reading.refusals import changed, quoted, unmatched

Items = Iterator[tuple[str, Node]]
"""Each with its place, for a person."""


def page_items(layout: Layout, document: Document, violations: list[Violation]) -> Items:
    part = "within"
    try:
        region = _region(layout, document)
        if not layout.each:
            yield "", region
            return
        part, items = "each", [match.node for match in select(layout.each, region)]
        if not items:
            raise unmatched(layout.each)
        for number, item in enumerate(items, 1):
            yield Message("record {number}", number=number), item
        check_no_row_is_missed(items, layout.fields)
    except Refusal as refusal:
        violations.append(placed(refusal, document, part))


def feed_items(layout: Layout, document: Document, violations: list[Violation]) -> Items:
    part = document.part
    assert part
    columns = defaultdict(list)
    for position, header in enumerate(part.header):
        columns[header_key(header)].append(position)
    # Even an optional field needs its column: only an empty cell says that there is no value.
    if lacking := [name for name in layout.columns if header_key(name) not in columns]:
        shown = ", ".join(map(quoted, filter(None, part.header[:30])))
        template = N_("There is no column {column!r}. The columns are {shown}.")
        message = Message(template, column=lacking[0], shown=shown)
        if part.rows[0].place.startswith("row "):
            advice = Message("To leave this sheet out, name the others in feed.sheets.")
            message = Message.join(" ", [message, advice])
        violations.append(placed(changed("columns", message), document, "header"))
        return
    for row in part.rows:
        try:
            if row.flaw:
                raise changed("damaged_row", row.flaw)
            value = TableRow(columns, row.value) if part.format == "table" else row.value
            yield row.place, document.tree.node(_xml(value) if part.format == "xml" else value)
        except Refusal as refusal:
            violations.append(placed(refusal, document, "row", row.place))


def variants(
    layout: Layout, document: Document, item: Node, where: str
) -> list[tuple[str, Node, markup.Item | None]]:
    """The place, the node and the markup of each variant, or of the item if it has none."""
    found: list[tuple[Node, markup.Item | None]] = []
    if layout.variants is True:
        found = [(item, one) for one in markup.variants(item if layout.each else document.root)]
    elif layout.variants:
        found = [(match.node, None) for match in select(layout.variants, item)]
        if not found and isinstance(value := held(item), dict):
            item = document.tree.node({**value, PARENT: value})
    if len(found) < 2:
        return [(where, *(found[0] if found else (item, None)))]
    return [
        (Message("{item}, variant {n}" if where else "variant {n}", item=where, n=n), *one)
        for n, one in enumerate(found, 1)
    ]


def _region(layout: Layout, document: Document) -> Node:
    if document.format and layout.within == "body":
        return document.root
    regions = own(select(layout.within, document.root), document.root)
    if len(regions) != 1:
        message = Message(
            "{place} matches {count} times, not once.", place=layout.within, count=len(regions)
        )
        raise changed("count" if regions else "missing", message)
    if not is_data(regions[0].node):
        document.visibility.survey(regions[0].node)
    return regions[0].node


def _xml(text: Any) -> Any:
    try:
        return parse_xml(text)
    except ValueError as error:
        message = Message("It is not well-formed XML: {error}.", error=error)
        raise changed("damaged_row", message) from None
