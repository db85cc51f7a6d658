"""What shops put around a product, and which changes the meaning of none of its values.

These are lists of what is known to be harmless. Anything else in a guarded region is refused.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from ekwscraper.reading.catalogue.labels import PRICES, SAYS_NET
from ekwscraper.reading.catalogue.nodes import Match, Node, describe, lineage, text_of, texts
from ekwscraper.reading.catalogue.price_words import SAVES, SAVING

_OTHERS = re.compile(
    r"related|recommend|similar|(?:up|cross)[-_]?sell|also[-_]|recently|polecan|podobn", re.I
)
_SERVICES = re.compile(
    r"review|rating|comment|deliver|dispatch|shipping|returns|warrant|payment|cookie|consent"
    r"|newsletter|faq|opini|ocen[ay]|dostaw[ay]|wysyłk|gwaranc|bewertung|liefer(?:zeit|ung)",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    rf"\b(?:{SAVES}) ?:? \S*\d\S*(?: ?[^\w\s]| zł)?"
    rf"|\b(?:{SAVING}) ?:? \d\d? ?%|\d\d? ?% (?:off|{SAVING}|taniej)\b"
    r"|\b(?:(?:on )?sale|new|now|hot|top|deal|best ?seller|(?:special )?offer|reduced"
    r"|(?:our|current|sale|best) price|(?:free|plus|excl\.) (?:shipping|delivery)"
    r"|add to (?:cart|basket)|buy(?: now)?|qty|quantity|(?:dodaj )?do koszyka|in den warenkorb"
    r"|\d+ (?:customer )?(?:reviews?|ratings?|opini[aei]|ocen[ay]?|bewertung(?:en)?)"
    r"|nowość|promocja|wyprzedaż|hit|okazja|darmowa dostawa"
    r"|neu|angebot|reduziert|zzgl\. versand(?:kosten)?|versandkostenfrei)\b!?",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"\d[.,]\d\d\b|[%$€£]|zł")
_TITLES = frozenset({"caption", "thead", "h2", "h3", "h4", "h5", "h6"})
SORT_MARKS = "▲▼△▽▴▾↑↓↕⇅"


def around(node: Node, scope: Node) -> Iterator[Node]:
    """The element and those that hold it, short of the scope."""
    return takewhile(lambda holder: holder.mem_id != scope.mem_id, lineage(node))


def own(matches: list[Match], scope: Node) -> list[Match]:
    """Of too many matches, the one that is not another product's, if there is just one."""
    if len(matches) < 2:
        return matches
    kept = [match for match in matches if not _is_anothers(match.node, scope)]
    return kept if len(kept) == 1 else matches


def is_about_something_else(node: Node, scope: Node, field: str) -> bool:
    names = " ".join(map(describe, around(node, scope)))
    return any(kind.search(names) and not kind.search(field) for kind in (_OTHERS, _SERVICES))


def is_a_service(label: str) -> bool:
    return bool(_SERVICES.search(label))


def without_praise(text: str) -> str:
    return _PRAISE.sub("", text)


def is_plain_title(node: Node, text: str) -> bool:
    """A table's title, unless it may say what the prices are for."""
    is_title = any(
        holder.tag in _TITLES or (holder.tag == "th" and "colspan" in holder.attrs)
        for holder in lineage(node)
    )
    return is_title and not (re.search(r"\d", text) or PRICES.search(text) or SAYS_NET.search(text))


def is_spare_column(header: str, cells: list[Node]) -> bool:
    """One of buttons, ratings or delivery times, with no amount in it."""
    if any(_QUANTITY.search(text_of(cell)) for cell in cells):
        return False
    if header:
        return bool(_SERVICES.search(header))
    return not any(
        next(texts(cell, {control.mem_id for control in cell.css("a, button")}), None)
        for cell in cells
    )


def holds_other_products(node: Node) -> bool:
    return bool(_OTHERS.search(describe(node)) and node.css_first("a[href]"))


def _is_anothers(node: Node, scope: Node) -> bool:
    return any(map(holds_other_products, around(node, scope)))
