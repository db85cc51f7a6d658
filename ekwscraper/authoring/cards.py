"""The cards of a listing, and the links to the site's other listings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mean
from urllib.parse import urlsplit

from ekwscraper.authoring.propose import own_name
from ekwscraper.reading.catalogue import furniture
from ekwscraper.reading.catalogue.document import Document, resolve
from ekwscraper.reading.catalogue.listing import Card, surround
from ekwscraper.reading.catalogue.nodes import Node, class_names, lineage, text_of
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.catalogue.urls import address, same_site
from ekwscraper.reading.catalogue.visible_text import VisibleText

_ACTION = re.compile(
    r"(?<![a-z])(?:cart|basket|koszyk|checkout|wishlist|compare|log-?(?:in|out)|account)s?(?![a-z])"
    r"(?:[/=?.]|$)|add[-_]?to|[?&]action=|\.(?:jpe?g|png|gif|webp|pdf)$",
    re.IGNORECASE,
)
"""Links that change something when they are followed, or that lead to no page."""
_CHROME = re.compile(r"^(?:nav|footer|aside)$|menu|sidebar|footer|breadcrumb|paginat|pager", re.I)
_CATEGORY = re.compile(r"[ck]at[eé]gor|collections?/[^/]+/?$|/c/", re.IGNORECASE)
_HEADINGS = ("h2", "h3", "h4", "h5")


@dataclass
class CardGroup:
    """Links that stand alike in the page, each with what lies around it alone."""

    document: Document
    cards: list[Card]
    priced: float
    """The share of cards that show an amount."""
    is_aside: bool

    @property
    def urls(self) -> set[str]:
        return {card.url for card in self.cards}

    @property
    def score(self) -> float:
        """Products have prices, pictures and names of their own. Menus have only names."""
        boxes = [card.around[-1] for card in self.cards]
        links = [card.links[0] for card in self.cards]
        richness = (
            4 * self.priced
            + mean(bool(box.css_first("img")) for box in boxes)
            + mean(any(n.tag in _HEADINGS for n in islice(lineage(a), 3)) for a in links)
            + mean(min(len(box.text(strip=True)) / 100, 1) for box in boxes)
        )
        named = len({card.name for card in self.cards} - {""}) / len(self.cards)
        size = min(len(self.cards), 50) ** 0.5
        return float(size * (0.1 + richness) * (1 + named) * (0.1 if self.is_aside else 1))


def find_cards(document: Document) -> CardGroup | None:
    """The likeliest group of links to items."""
    amounts = VisibleText(document, document.root).amounts
    priced = {node.mem_id for amount in amounts for node in lineage(amount.node)}
    groups = []
    for links in _alike(document).values():
        cards = [Card(url, nodes) for url, nodes in links.items()]
        surround(cards)
        cards = [card for card in cards if card.around]
        if len(cards) > 1:
            share = mean(card.around[-1].mem_id in priced for card in cards)
            groups.append(CardGroup(document, cards, share, _is_aside(cards[0].links[0])))
    return max(groups, key=lambda group: group.score, default=None)


def items_selector(groups: list[CardGroup]) -> str | None:
    """A selector for the links of the first group, which fits the most of the others."""

    def fit(selector: str) -> list[bool]:
        found = (
            {_url(g.document, m.node) for m in select(selector, g.document.root)} for g in groups
        )
        return [urls == group.urls for urls, group in zip(found, groups, strict=True)]

    fits = {selector: fit(selector) for selector in _selectors(groups[0].cards[0].links[0])}
    return max((s for s in fits if fits[s][0]), key=lambda s: sum(fits[s]), default=None)


def card_shape(document: Document, card: Card) -> frozenset[str]:
    """What sets apart the cards of products that are sold out, reduced, varied or unpriced."""
    nodes = (
        [node for node in card.around[-1].traverse() if node.is_element_node] if card.around else []
    )
    names = (name for node in nodes for name in (node.tag or "", *class_names(node)))
    amounts = VisibleText(document, *card.around[-1:]).amounts
    kinds = " ".join(amount.kind for amount in amounts)
    return frozenset([kinds, *(name for name in names if not re.search(r"\d\d", name))])


def category_urls(document: Document) -> list[str]:
    """Links that are called categories, or that stand in a menu beside this page's own."""
    found: dict[str, str] = {}
    own = address(document.page.url)
    for links in _alike(document).values():
        has_own = own != "" and any(address(url) == own for url in links)
        for url, nodes in links.items():
            around = (n for n in islice(lineage(nodes[0]), 5) if n.tag not in ("body", "html"))
            names = [urlsplit(url).path, *(name for node in around for name in class_names(node))]
            is_view = bool(urlsplit(url).query) and not re.search("[?&](?:id_)?cat[^&]*$", url)
            is_menu = has_own and _is_aside(nodes[0])
            if (is_menu or any(map(_CATEGORY.search, names))) and not is_view and address(url):
                found.setdefault(address(url), url)
    return [url for at, url in found.items() if at != own and same_site(url, document.page.url)]


def _alike(document: Document) -> dict[object, dict[str, list[Node]]]:
    """The links to the site's own pages, by where they stand and then by URL."""
    links = [(link, url) for link in document.root.css("a[href]") if (url := _url(document, link))]
    hosts = Counter(urlsplit(url).netloc for _, url in links)
    own = {urlsplit(document.base).netloc, *(host for host, _ in hosts.most_common(1))}
    groups: dict[object, dict[str, list[Node]]] = defaultdict(dict)
    for link, url in links:
        if urlsplit(url).netloc in own and not _ACTION.search(url):
            path = tuple(node.tag for node in lineage(link))
            place = path, own_class(link), _is_aside(link), bool(text_of(link))
            groups[place].setdefault(url, []).append(link)
    return groups


def own_class(node: Node) -> str | None:
    """Its name, unless that is an id, which no other card has."""
    name = own_name(node)
    return name if name and name.startswith(".") else None


def _url(document: Document, link: Node) -> str | None:
    href = (link.attrs.get("href") or "#").strip()
    is_page = not href.lower().startswith(("#", "javascript:", "mailto:", "tel:"))
    return resolve(document.base, href) if is_page else None


def _is_aside(link: Node) -> bool:
    around = [node for node in lineage(link) if node.tag not in ("body", "html")]
    near = (name for node in around[:5] for name in class_names(node))
    is_named = any(map(_CHROME.search, [*near, *(node.tag or "" for node in around)]))
    return is_named or any(map(furniture.holds_other_products, around[:7]))


def _selectors(link: Node) -> Iterator[str]:
    """The plainest first. The last ones spell out the way from a named element down."""
    around = [*lineage(link.parent)][:-1]
    heading = next((f"{node.tag} " for node in around[:2] if node.tag in _HEADINGS), "")
    own = f"a{own_class(link) or ''}"
    names = [name for node in around[:8] if (name := own_name(node))]
    yield from [own] if own != "a" else []
    yield from (f"{name} {heading}{own}" for name in names)
    yield from (f"{name} {own}" for name in names)
    yield from (f"{outer} {names[0]} {own}" for outer in names[1:])
    path = own
    for node in around:
        if (name := own_name(node)) or node.tag == "body":
            yield from (f"{name or 'body'} > {path}{last}" for last in ("", ":first-of-type"))
        path = f"{node.tag} > {path}"
