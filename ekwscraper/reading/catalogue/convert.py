"""From the text that a selector found to the value of a field."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ekwscraper.messages import N_, Message
from ekwscraper.reading import values
from ekwscraper.reading.catalogue.amounts import ShownAmount
from ekwscraper.reading.catalogue.data import is_data
from ekwscraper.reading.catalogue.data_values import boolean, written
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.catalogue.display import Display
from ekwscraper.reading.catalogue.document import Document, is_web
from ekwscraper.reading.catalogue.fields import NUMBERS, Value, plain
from ekwscraper.reading.catalogue.furniture import without_praise
from ekwscraper.reading.catalogue.labels import GROSS, without_label
from ekwscraper.reading.catalogue.nodes import Match, Node, pieces
from ekwscraper.reading.catalogue.visible_text import VisibleText
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.refusals import changed, implausible, quoted, unfilled
from ekwscraper.reading.values import currencies
from ekwscraper.reading.values.numbers import decimal_point

_UNRENDERED = re.compile(r"\{\{.*\}\}|\$\{.+\}|<%.*%>|^(?:loading|ładowanie)(?:\.\.\.|…)?$", re.I)
_PLACEHOLDER = re.compile(
    r"undefined|null|NaN|%s|\[object Object\]|0{8,}"
    r"|\$[a-z][\w.]{2,}|[#%]?\{[a-z][\w.]+\}|%%?\w+%%?|\[\[[\w.]+\]\]"
    r"|(?i:lorem ipsum\b.*|placeholder|product (?:name|title)|nazwa produktu|produktname)"
)
_DISCOUNT = re.compile(r"\(?[-−–] ?\d\d? ?%\)?|\(\s*\)")
_MASKED = "[email protected]"
_BARE_NUMBER = re.compile(r"[\d\s.,]*")
_LONGEST_AMOUNT = 50
_BULLETS = "•●✓✔✅\ufe0f.! "
_clean = lru_cache(maxsize=256)(values.text)


class Converter:
    def __init__(self, definition: CatalogueDefinition, document: Document) -> None:
        self.definition = definition
        self.document = document
        self._displays: dict[tuple[int, int], Display] = {}

    def display(self, scope: Node, heading: Node | None) -> Display:
        """Kept, since several witnesses ask for it, and for each variant."""
        key = scope.mem_id, heading.mem_id if heading else 0
        if key not in self._displays:
            self._displays[key] = Display(self.document, scope, heading)
        return self._displays[key]

    def one(self, match: Match, spec: Value) -> Any:
        if not spec.process:
            match = self._written(match, spec)
            try:
                return self._value(self._text(match, spec), spec, match.shown)
            except Refusal:
                if (price := self._current_price(match, spec)) is None:
                    raise
                return price
        found = self.all(match, spec)
        if len(found) != 1:
            template = N_("The processors made {count} values of {text}, not one.")
            raise changed("count", Message(template, count=len(found), text=quoted(match.text)))
        return found[0]

    def all(self, match: Match, spec: Value) -> list[Any]:
        """A processor may split the text, or drop it. Raises Refusal."""
        match = self._written(match, spec)
        text = self._text(match, spec)
        if not spec.process:
            return [self._value(text, spec, match.shown)]
        try:
            parts = spec.processor([text])
        except ValueError:  # MapCompose turns whatever a processor raises into this
            message = Message("A processor failed on {text}.", text=quoted(text))
            raise implausible("processor", message) from None
        return [self._value(" ".join(str(part).split()), spec, match.shown) for part in parts]

    def _written(self, match: Match, spec: Value) -> Match:
        if not is_data(match.node):
            return match
        point = decimal_point(self._locale(spec)) if match.shown or spec.locale else "."
        return written(match, spec, point)

    def amounts(self, shown: list[ShownAmount], spec: Value) -> list[ShownAmount]:
        """Those that are in this field's currency, and are not said to be taxed otherwise."""
        currency, locale = self.definition.currency_of(spec), self._locale(spec)
        if currencies.decimals(currency) == 3:  # A shown 12.500 was taken for thousands.
            return []
        return [
            amount
            for amount in shown
            if not amount.sign or currencies.stands_for(amount.sign, currency, locale)
            if amount.tax in (None, spec.tax or "gross")
        ]

    def amount(self, text: str, spec: Value) -> Decimal | None:
        """What the text says, if it is a price in this field's currency and no bare number."""
        if len(text) > _LONGEST_AMOUNT or _BARE_NUMBER.fullmatch(text):
            return None
        try:
            return Decimal(self._typed(text, spec, self._locale(spec)))
        except Refusal:
            return None

    def _current_price(self, match: Match, spec: Value) -> Decimal | None:
        """Of "Was £28.50, now £22.80" it is 22.80. Any other word still refuses the amount."""
        is_whole = match.shown and (match.value is None or match.parts)
        if spec.kind != "money" or spec.pattern or spec.struck or spec.hidden or not is_whole:
            return None
        if _digits_are_split(match.node) and "hidden" in self.document.hidden_or_struck(match):
            return None
        locale = self._locale(spec)
        visible = VisibleText(self.document, *(match.parts or [match.node]))
        text = without_praise(visible.current_price(decimal_point(locale)) or "")
        text = text if spec.tax else GROSS.sub("", text)
        try:
            return Decimal(self._typed(_DISCOUNT.sub("", text).strip(" ,"), spec, locale))
        except Refusal:
            return None

    def _text(self, match: Match, spec: Value) -> str:
        """The match's text, provided that a visitor would read the same."""
        states = self.document.hidden_or_struck(match)
        if "struck" in states and not spec.struck:
            template = N_("{text} is struck through. Add struck: true only for a former value.")
            raise changed("struck", Message(template, text=quoted(match.text)))
        if "hidden" in states and match.shown and not spec.hidden:
            template = N_("{text} is hidden. If it is meant to be, add hidden: true.")
            raise changed("hidden", Message(template, text=quoted(match.text)))
        if spec.kind in NUMBERS and match.value is None and _digits_are_split(match.node):
            template = N_("The digits of {text} stand apart, as raised cents do.")
            raise changed("split_number", Message(template, text=quoted(match.text)))
        return _clean(match.text)

    def _value(self, text: str, spec: Value, shown: bool) -> Any:
        if spec.values:
            for wording in plain(text), plain(text.strip(_BULLETS)):
                if wording in spec.wordings:
                    return spec.wordings[wording]
        if not text:
            if spec.optional or spec.min_length == 0:
                return "" if spec.kind == "text" else None
            raise unfilled(Message("The element is there, but it is empty."))
        if _UNRENDERED.search(text):
            message = Message("{text} is a template that was not filled in.", text=quoted(text))
            raise unfilled(message)
        if _MASKED in text:
            template = N_("The site's CDN took part of {text} for an address, and masked it.")
            raise implausible("placeholder", Message(template, text=quoted(text)))
        if _PLACEHOLDER.fullmatch(text):
            if spec.optional and not shown:  # This is how markup says that it has no value.
                return None
            raise implausible("placeholder", Message("{text} is a placeholder.", text=quoted(text)))
        if spec.pattern:
            if not (found := re.fullmatch(spec.pattern, text)):
                message = Message(
                    "{text} does not match {pattern}.", text=quoted(text), pattern=spec.pattern
                )
                raise implausible("pattern", message)
            return self._value((found[found.re.groups] or "").strip(), spec.bare, shown)
        # An attribute holds numbers as machines write them, unless the field names a locale.
        by_machine = not (shown or spec.locale) and spec.kind in (*NUMBERS, "date")
        return self._typed(text, spec, values.MACHINE if by_machine else self._locale(spec))

    def _locale(self, spec: Value) -> str:
        return self.definition.locale_of(spec) or values.MACHINE

    def _typed(self, text: str, spec: Value, locale: str) -> Any:
        match spec.kind:
            case "text":
                return text
            case "money":
                return _money(without_label(text, spec), locale, self.definition.currency_of(spec))
            case "boolean":
                return boolean(text)
            case "integer":
                return values.integer(text, locale)
            case "decimal":
                return Decimal(values.decimal(text, locale))
            case "date":
                return values.date(text, locale, spec.format)
            case "url":
                return values.url(text, self._base(text))
            case "email":
                return values.email(text)
            case "phone":
                return values.phone(text, locale)
            case "country":
                return values.country(text, locale)
        known = ", ".join(map(repr, spec.values))
        template = N_("{text} is none of the known wordings: {known}.")
        raise implausible("vocabulary", Message(template, text=quoted(text), known=known))

    def _base(self, link: str) -> str:
        base, site = self.document.base, self.definition.base_url
        return site if site and link.startswith("/") and not is_web(base) else base


@lru_cache(maxsize=1024)
def _money(text: str, locale: str, currency: str) -> Decimal:
    """Cached, since witnesses repeat each price."""
    return Decimal(values.money(text, locale, currency or None).amount)


def _digits_are_split(node: Node) -> bool:
    child = node.first_child
    if child is None or (child.is_text_node and child.next is None):
        return False
    parts = [part for part in pieces(node) if part]
    return any(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(parts))
