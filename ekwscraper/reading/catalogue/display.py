"""What a product's page shows of the product itself: the amounts and the stock near its name."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from ekwscraper.reading.catalogue import furniture
from ekwscraper.reading.catalogue.amounts import ShownAmount
from ekwscraper.reading.catalogue.buttons import (
    BUY,
    caption_of,
    is_buy_button,
    is_control,
    is_disabled,
)
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.nodes import (
    Node,
    children,
    class_names,
    describe,
    lineage,
    text_of,
)
from ekwscraper.reading.catalogue.stock_words import says_in_stock
from ekwscraper.reading.catalogue.visible_text import VisibleText

NEAR = 1500
"""In characters from the name: how far the page is still about buying the product."""

_CHROME_TAGS = frozenset({"nav", "footer", "select"})
_CHROME = re.compile(r"mini[-_]?(?:cart|basket)|(?:cart|basket)[-_]?(?:mini|total)|menu", re.I)
_ONE_CHOICE = re.compile(
    r"swatch|sizes|size[-_]?(?:list|sel|pick|item|btn)|option|variant|store|pickup|legend|filter|badge",
    re.I,
)
_OF_A_PART = re.compile(r"swatch|size|store|pickup", re.IGNORECASE)
_STAYS = re.compile(r"^#|^javascript:|\.(?:jpe?g|png|webp|gif)(?:$|\?)", re.IGNORECASE)
_CARD_LEVELS, _LONGEST_CARD = 7, 600


class ShownStock(NamedTuple):
    is_in: bool
    text: str
    node: Node
    start: int


class Display:
    def __init__(
        self,
        document: Document,
        scope: Node,
        heading: Node | None,
        visible: VisibleText | None = None,
    ) -> None:
        """`heading` holds the product's name. By default it is the first visible h1."""
        self.visible = visible or VisibleText(document, scope)
        headings = (h for h in scope.css("h1") if text_of(h) and not document.state(h))
        self._heading = heading or next(headings, None)
        self._ours = {node.mem_id for node in lineage(self._heading or scope)}
        self._foreign: dict[int, bool] = {}

    @cached_property
    def amounts(self) -> list[ShownAmount]:
        """The nearest to the name first, without those of menus and of other products."""
        own = (amount for amount in self.visible.amounts if self.is_own(amount.node))

        def remoteness(amount: ShownAmount) -> tuple[int, int]:
            shared = sum(node.mem_id in self._ours for node in lineage(amount.node))
            return -shared, self.distance(amount.start)

        return sorted(own, key=remoteness)

    @cached_property
    def stock(self) -> list[ShownStock]:
        """The nearest first. What is said of one size or of one branch is left out."""
        found = []
        for start, text, node in sorted(self.visible.runs, key=lambda run: self.distance(run[0])):
            if self.distance(start) > NEAR:
                break
            if (is_in := says_in_stock(text)) is not None and self.is_own(node):
                near = self._apart(node)[:3]
                if not any(_is_one_choice(holder, text) for holder in near) or (
                    not is_in and self._is_all_there_is(near)
                ):
                    found.append(ShownStock(is_in, text, node, start))
        return found

    def _is_all_there_is(self, holders: list[Node]) -> bool:
        """A style sheet may hide a "Sold out" badge or button, but not where nothing else works."""
        names = " ".join(map(describe, holders))
        is_a_sign = "badge" in names or any(map(is_disabled, holders[:1]))
        return (is_a_sign and not _OF_A_PART.search(names)) and not any(
            is_control(node) and not is_disabled(node) and self.distance(start) <= NEAR
            for start, _, node in self.visible.runs
            if self.is_after_name(start)
        )

    @cached_property
    def buy_buttons(self) -> list[int]:
        """Where the product's own stand in the visible text."""
        return [
            start
            for start, text, node in self.visible.runs
            if is_buy_button(text, node)
            if self.is_own(node.parent if node.tag == "a" and node.parent else node)
        ]

    @cached_property
    def can_be_bought(self) -> bool:
        """Whether a button to buy with is enabled, and does not itself say "Sold out"."""
        return any(
            start in self.buy_buttons and not is_disabled(node) and says_in_stock(text) is None
            for start, text, node in self.visible.runs
        )

    def drawn_at(self, value: Decimal) -> int | None:
        """The distance to a short line with these digits, in whatever way the shop draws them."""
        whole, _, cents = f"{value:,.2f}".partition(".")
        digits = r"\W{0,2}".join("\x1f?".join(group) for group in whole.split(","))
        ending = rf"\D{{0,4}}{cents[0]}{cents[1]}{'?' * (cents[1] == '0')}(?!\d)"
        ending = ending if int(cents) else r"(?![.,\x1d\x1e]?0?[1-9]|0|[.,]\d{3})"
        pattern = rf"(?<![\d.,\x1d\x1e]){digits}{ending}(?=.{{0,25}}\n)"
        taken = [range(a.start, a.end) for a in self.visible.amounts if _is_told_apart(a)]
        starts = (
            found.start()
            for found in re.finditer(pattern, self.visible.text)
            if not any(found.start() in span for span in taken)
            if not any(map(_is_card, self._apart(self.visible.holder(found.start()))))
        )
        return min(map(self.distance, starts), default=None)

    def distance(self, offset: int) -> int:
        """A price seldom stands above the name, so that way counts for more."""
        return offset - self._origin if offset >= self._origin else 4 * (self._origin - offset) + 80

    def is_after_name(self, offset: int) -> bool:
        return offset >= self._origin

    def is_own(self, node: Node) -> bool:
        apart = self._apart(node)
        if any(map(self._is_foreign, apart)):
            return False
        return not any(map(_is_card, apart[:_CARD_LEVELS]))

    def is_by_a_link(self, node: Node) -> bool:
        """Whether it shares a small box with a linked picture, as on a card that stands alone."""
        return any(map(_has_link, self._apart(node)[:3]))

    @cached_property
    def _origin(self) -> int:
        inside = {node.mem_id for node in self._heading.traverse()} if self._heading else set()
        runs = (
            start + len(text) for start, text, node in self.visible.runs if node.mem_id in inside
        )
        return next(runs, 0)

    def _apart(self, node: Node) -> list[Node]:
        """The element and those around it that do not hold the product's name too."""
        return list(takewhile(lambda holder: holder.mem_id not in self._ours, lineage(node)))

    def _is_foreign(self, node: Node) -> bool:
        if node.mem_id not in self._foreign:
            self._foreign[node.mem_id] = (
                node.tag in _CHROME_TAGS
                or leads_away(node)
                or furniture.holds_other_products(node)
                or any(map(_CHROME.search, class_names(node)))
            )
        return self._foreign[node.mem_id]


def _is_told_apart(amount: ShownAmount) -> bool:
    """A class alone may be that of a wider box, such as price-and-shipping."""
    return amount.kind == "former" or (
        amount.kind == "other" and bool(amount.before or amount.after)
    )


def _is_one_choice(node: Node, text: str) -> bool:
    """A size, say, or a button that holds two captions for a style sheet to choose from."""
    is_control = node.tag in ("a", "button") and text_of(node) != text
    return is_control or node.tag == "label" or bool(_ONE_CHOICE.search(describe(node)))


def leads_away(node: Node) -> bool:
    href = node.attrs.get("href") if node.tag == "a" else None
    return bool(href and not _STAYS.search(href))


def _has_link(node: Node) -> bool:
    is_an_offer = node.tag in ("tr", "li") and any(
        BUY.fullmatch(text_of(button) or caption_of(button)) for button in node.css("button, input")
    )
    links = node.css("a" if is_an_offer else "a:has(img), h2 a, h3 a, h4 a, h5 a")
    return any(map(leads_away, links)) and len(text_of(node)) <= _LONGEST_CARD


def _is_card(node: Node) -> bool:
    """One of several like elements that each link a picture or a heading, or rows with buttons."""

    def likeness(one: Node) -> tuple[object, ...]:
        return one.tag, (one.attrs.get("class") or "").split()[:1]

    twins = (
        other
        for other in children(node.parent)
        if other.mem_id != node.mem_id and likeness(other) == likeness(node)
    )
    return any(map(_has_link, islice(twins, 3))) and _has_link(node)
