"""One product's page, and what its parts say of the product: markup, meta tags, scripts, card."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ekwscraper.reading.catalogue import markup
from ekwscraper.reading.catalogue.amounts import value_of
from ekwscraper.reading.catalogue.display import Display, leads_away
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.labelled import labelled_values
from ekwscraper.reading.catalogue.nodes import Match, Node, lineage, text_of
from ekwscraper.reading.catalogue.urls import words
from ekwscraper.reading.catalogue.visible_text import VisibleText, signed_numerals
from ekwscraper.reading.catalogue.witnesses import Origin
from ekwscraper.reading.values.numbers import NUMERAL

Spec = dict[str, Any]
"""A field, or another part of a definition, as the YAML has it."""

PRICE_PATHS = ("offers.price", "offers.priceSpecification.price", "offers.offers.price")
PRICE_META = (
    "product:sale_price:amount",
    "product:price:amount",
    "og:price:amount",
    "og:product:price:amount",
)
LOOSE_PRICE = "[itemprop=price i], [property=price], [property$=':price']"
"""Microdata and RDFa, whatever item they belong to."""

_HEADINGS = "h1, h2, h3, [itemprop=name], [class*=title i], [class*=name i], [id*=title i]"
_EMBEDDED_PRICE = re.compile(
    r"""price[\w-]{0,20}\\?["']?\s*[:=]\s*(?:\{[^{}]{0,80}?(?:value|amount|now)\\?["']?\s*:\s*)?"""
    r"""\\?["']?[^\w\s"']?(\d+(?:[.,]\d+)?)""",
    re.IGNORECASE,
)
_LONGEST_NAME, _BY_THE_NAME = 300, 600
_LIKE = 0.8
"""A brand or a category shares a word or two with the name, and scores less."""


class Clue(NamedTuple):
    """A field's value on one page."""

    value: object
    witness: str
    """What confirms it, for a person to read."""
    places: Callable[[], Iterable[Spec]]
    """The fields that might read it, the most robust first."""
    text: str = ""
    """How the page words it."""
    is_money: bool = False


class ProductPage:
    def __init__(self, document: Document, origin: Origin | None = None) -> None:
        self.document = document
        self.origin = origin or Origin(document.address)
        self.body: Node = document.root.css_first("body") or document.root
        self.template: frozenset[str] = frozenset()
        """The texts that every page of the site shows."""

    @cached_property
    def _visible(self) -> VisibleText:
        return VisibleText(self.document, self.body)

    @cached_property
    def texts(self) -> set[str]:
        return {text for _, text, _ in self._visible.runs}

    @cached_property
    def host(self) -> str:
        """A saved page that does not say where it is from still links to its own site."""
        tag = self.meta("og:url")
        own = self.document.address or (tag and tag[1])
        urls = [own] if own else [link.attrs.get("href") or "" for link in self.body.css("a[href]")]
        hosts = Counter(found[1] for url in urls if (found := re.match(r"https?://([\w.-]+)", url)))
        return max(hosts, key=hosts.__getitem__, default="")

    @cached_property
    def products(self) -> list[markup.Item]:
        return markup.items(self.document.root, "Product")

    def marked_up(self, path: str) -> list[markup.Property]:
        found = markup.properties(self.products, path.split("."))
        return [one for one in found if one.match.text]

    def meta(self, *names: str) -> tuple[str, str] | None:
        """The selector and the content of the first of these meta tags that the page has."""
        for name in names:
            for css in f'meta[property="{name}"]', f'meta[name="{name}"]':
                contents = {tag.attrs.get("content") for tag in self.document.root.css(css)}
                if len(contents) == 1 and (content := (contents.pop() or "").strip()):
                    return f"{css}::attr(content)", content
        return None

    @cached_property
    def names(self) -> list[str]:
        """What the page is called, outside its body."""
        tags = (self.meta(name) for name in ("og:title", "twitter:title", "title"))
        names = [one.match.text for one in self.marked_up("name")][:3]
        names += [tag[1] for tag in tags if tag]
        names += [title.text() for title in self.document.root.css("title")[:1]]
        return [*names, self.origin.card.name] if self.origin.card else names

    @cached_property
    def heading(self) -> Match | None:
        """The visible text that is most like the page's names or, failing that, the first h1."""
        # A page without headings still shows what its title starts with.
        titled = [
            node
            for _, text, node in self._visible.runs
            if " " in text and any(name.startswith(text) for name in self.names)
        ]
        found = [
            match
            for node in (*self.body.css(_HEADINGS), *titled)
            if len(node.text(strip=True)) <= _LONGEST_NAME and not self.document.state(node)
            for match in (Match(node), Match(node, node.text(deep=False)))
            if match.text and not _is_signpost(node, self.host)
        ]
        found = [match for match in found if match.text not in self.template]
        scored = [(self._likeness(match), match) for match in found]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        first = next((match for match in found if match.node.tag == "h1"), None)
        return best if score > _LIKE or (score and not first) else first

    def _likeness(self, match: Match) -> float:
        own, best = words(match.text), 0.0
        for name in map(words, self.names):
            shared = len(set(own.split()) & set(name.split()))
            if shared and shared >= 0.6 * len(set(own.split())):
                share = shared / len({*own.split(), *name.split()})
                best = max(best, share + 0.3 * (own in name) + 0.2 * name.startswith(own))
        is_h1 = any(node.tag == "h1" for node in lineage(match.node))
        return best and best + 0.8 * is_h1 + 0.1 * (
            match.node.tag in ("h1", "h2")
        ) + 0.2 * self._is_priced(match)

    def _is_priced(self, match: Match) -> bool:
        """A page may repeat the name in several places. One of them stands by the price."""
        starts = (
            start for start, _, node in self._visible.runs if node.mem_id == match.node.mem_id
        )
        start = next(starts, None)
        return start is not None and any(
            0 < a.start - start < _BY_THE_NAME for a in self._visible.amounts
        )

    @cached_property
    def display(self) -> Display:
        return Display(
            self.document, self.body, self.heading.node if self.heading else None, self._visible
        )

    @cached_property
    def card(self) -> VisibleText | None:
        listing, card = self.origin.listing, self.origin.card
        if listing and card and card.around and len(listing.cards) > 1:
            return VisibleText(listing.document, card.around[-1])
        return None

    @cached_property
    def labelled(self) -> list[tuple[str, Match]]:
        """The product's own visible values that follow a label."""
        return [
            (label, match)
            for label, match in labelled_values(self.body)
            if not self.document.hidden_or_struck(match) and self.display.is_own(match.node)
        ]

    @cached_property
    def stated_prices(self) -> dict[Decimal, str]:
        """The prices that are said to be this product's, each with who says so."""
        tag = self.meta(*PRICE_META)
        found = {number_in(tag[1]): "a meta tag"} if tag else {}
        shown = {amount.value for amount in self.display.amounts}
        for text in self._marked_up_prices:
            # 19.990 has a spare zero, or else a separator of thousands.
            is_decimal = re.fullmatch(r"\d+\.\d\d0", text) and Decimal(text) in shown
            found[round(Decimal(text), 2) if is_decimal else number_in(text)] = "the markup"
        found |= {a.value: "its card" for a in self.card.amounts if a.is_plain} if self.card else {}
        return {value: witness for value, witness in found.items() if value}

    @cached_property
    def stated_currencies(self) -> list[str]:
        found = [one.currency for path in PRICE_PATHS for one in self.marked_up(path)]
        tag = self.meta("product:price:currency", "og:price:currency")
        # RUR was the rouble's code until 1998, and shops still write it.
        return [code.upper().replace("RUR", "RUB") for code in (*found, tag and tag[1]) if code]

    def spellings(self, price: Decimal) -> list[str]:
        """The numerals that give it, first those that a visitor sees."""
        tag = self.meta(*PRICE_META)
        stated = [*self._marked_up_prices, *(tag[1:] if tag else ())]
        found = [amount.numeral for amount in self.display.amounts if amount.value == price]
        return found + [NUMERAL.findall(text)[0] for text in stated if number_in(text) == price > 0]

    @cached_property
    def language(self) -> str:
        return self.document.root.attrs.get("lang") or ""

    @cached_property
    def _marked_up_prices(self) -> list[str]:
        own = [item for item in self.products if self._is_about_it(item)]
        for paths in PRICE_PATHS, ("offers.lowPrice", "offers.highPrice"):
            found = [one for path in paths for one in markup.properties(own, path.split("."))]
            texts = [one.match.text for one in found if number_in(one.match.text)]
            if texts and (paths == PRICE_PATHS or len({*map(number_in, texts)}) == 1):
                return texts
        if self.products and not own:
            return []
        # Markup is often broken, or belongs to no Product. It counts if it gives one price.
        nodes = self.document.root.css(LOOSE_PRICE)
        texts = [n.attrs.get("content") or text_of(n) for n in nodes if self.display.is_own(n)]
        scripts = self.document.root.css('script[type="application/ld+json" i]')
        for script in scripts if own == self.products else ():
            texts += re.findall(r'(?i)"price"\s*:\s*"?[^\d",]{0,4}(\d[\d.,]*\d|\d)', script.text())
        return texts if len({*map(number_in, texts)} - {0}) == 1 else []

    def _is_about_it(self, item: markup.Item) -> bool:
        """Related products have markup too."""
        names = markup.properties([item], ["name"])
        if not (names and self.heading):
            return True
        own, its = (set(words(match.text).split()) for match in (self.heading, names[0].match))
        if self.products[1:]:
            return len(own & its) > max(len(own), len(its)) / 2
        title = "".join(title.text() for title in self.document.root.css("title")[:1])
        return not its.isdisjoint([*own, *words(title).split()])

    @cached_property
    def advertised_prices(self) -> set[Decimal]:
        """The amounts in what the page offers to search engines and social media."""
        tags = map(self.meta, ("description", "og:description", "twitter:data1"))
        text = "\n".join([*self.names, *(tag[1] for tag in tags if tag)])
        return {value_of(numeral) for numeral in signed_numerals(text)}

    @cached_property
    def embedded_prices(self) -> set[Decimal]:
        """What scripts and attributes give under a name such as price. It may be in cents."""
        found, root = set(), self.document.root
        unseen = [script.text() for script in root.css('script:not([type*="ld+json"])')]
        unseen += [
            f"{name}={value}"
            for node in root.css("*")
            for name, value in node.attributes.items()
            if name.startswith("data-") and value
        ]
        unseen += [f"{n.attrs.get('name')}={n.attrs.get('value')}" for n in root.css("input")]
        for numeral in set(_EMBEDDED_PRICE.findall(" ; ".join(unseen))):
            # 3.520 may be a number with a spare zero, or else thousands.
            with suppress(ArithmeticError):
                amount = Decimal(numeral.replace(",", "."))
                found |= {amount, amount / 100 if numeral.isdecimal() else number_in(numeral)}
        return found


def number_in(text: str) -> Decimal:
    """As a machine or a person writes it, or zero."""
    if re.fullmatch(r"\d{1,12}(?:\.\d{1,2}|\.\d{4,})?", text):
        return round(Decimal(text), 2)
    numerals = NUMERAL.findall(text)
    return value_of(numerals[0]) if len(numerals) == 1 and len(text) < 30 else Decimal()


def share_template(pages: list[ProductPage]) -> None:
    """Tells each page what they all show. Two pages may agree by chance."""
    counts = Counter(text for page in pages for text in page.texts) if len(pages) > 2 else {}
    template = frozenset(text for text, count in counts.items() if count == len(pages))
    for page in pages:
        page.template = template


def _is_signpost(node: Node, host: str) -> bool:
    """A breadcrumb, a card or a logo, which repeat the names of products and of the shop."""
    around = [n for n in islice(lineage(node), 5) if n.tag != "body"]
    names = (f"{n.tag} {n.attrs.get('class')} {n.id}" for n in around[:4])
    if any(re.search("^nav |breadcrumb|logo", name, re.IGNORECASE) for name in names):
        return True
    is_the_shops = re.sub(r"\W", "", node.text().lower()) in (
        *host.split("."),
        host.replace(".", ""),
    )
    is_link = any(map(leads_away, around)) and all(n.tag != "h1" for n in around)
    return is_the_shops or is_link or bool(node.css_first("a[href='/']"))
