"""The bailiffs' portal in its two layouts: its addresses, and its listings."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ekwscraper.reading.prose import html_text

SITE = "https://licytacje.komornik.pl"
LISTING_PATH = "/wyszukiwarka/obwieszczenia-o-licytacji"
NOTICE = "#Preview.schema-preview, .notice-template-wrapper"
LOT = ".template-item"

_ADDRESS = re.compile(rf"(?:{LISTING_PATH}/(\d+)|/Notice/Details/(\d+))(?:[/?#]|$)", re.I)
_PRINTED = ("Data licytacji", "Cena wywołania")


@dataclass(frozen=True)
class Card:
    key: str
    url: str
    text: str
    """Its date and price, each after its label."""


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    page: int
    last_page: int


def portal_key(url: str) -> str | None:
    """The redesign began to count notices anew, so each layout has keys of its own."""
    found = _ADDRESS.search(url)
    return found and (f"bailiff-{found[1]}" if found[1] else f"bailiff-old-{found[2]}")


def own_address(tree: LexborHTMLParser, url: str) -> str | None:
    """Where a notice of the portal says that it is. A saved file may not know."""
    nodes = tree.css("link[rel=canonical], meta[property='og:url'], form[action]")
    stated = (node.attributes.get(name) for node in nodes for name in ("href", "content", "action"))
    return next((_absolute(url, a) for a in (url, *stated) if a and portal_key(a)), None)


def read_listing(tree: LexborHTMLParser, url: str) -> Listing | None:
    """None unless it has cards, or says that it has none."""
    cards: dict[str, Card] = {}
    for link in tree.css("#item-list-container a[href], table a[href]"):
        if key := portal_key(href := link.attributes["href"] or ""):
            cards.setdefault(
                key, Card(key, _absolute(url, href), _row_text(link) or html_text(link))
            )
    frame = tree.css_first("#item-list-container")
    said = html_text(frame.css_first(".notice-cards-list") or frame) if frame else "?"
    is_empty = re.search("brak wyników|nie znaleziono", said, re.I) or (
        not said and tree.css_first(".notice-cards-list")
    )
    if not cards and not is_empty:
        return None
    return Listing(
        list(cards.values()),
        _highest(tree, ".v-pagination__item--is-active"),
        _highest(tree, ".v-pagination__item"),
    )


def _row_text(link: LexborNode) -> str:
    """In the old layout a card is a table's row, and a cell is found by its header."""
    row, table = _above(link, "tr"), _above(link, "table")
    heads = [html_text(head) for head in table.css("th")] if table else []
    cells = [html_text(cell) for cell in row.css("td")] if row else []
    pairs = zip(heads, cells, strict=True) if len(heads) == len(cells) else ()
    return "\n".join(f"{head}: {cell}" for head, cell in pairs if head in _PRINTED)


def _above(node: LexborNode | None, tag: str) -> LexborNode | None:
    while node and node.tag != tag:
        node = node.parent
    return node


def _highest(tree: LexborHTMLParser, selector: str) -> int:
    labels = (html_text(node) for node in tree.css(selector))
    return max((int(label) for label in labels if label.isdecimal()), default=1)


def _absolute(base: str, address: str) -> str:
    return urljoin(base if base.startswith("http") else SITE, address)
