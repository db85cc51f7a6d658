"""Witnesses that need no declaration. Each speaks only where the site shows that it applies."""

import re
from collections.abc import Callable
from decimal import Decimal

from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec
from ekwscraper.reading.catalogue.nodes import text_of
from ekwscraper.reading.catalogue.refusals import placed, quoted
from ekwscraper.reading.catalogue.urls import address, url_words, words
from ekwscraper.reading.catalogue.witnesses import CARD_MISMATCH, Origin, Verdicts, mismatch
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.refusals import implausible, misidentified

_MARKED_UP = {"sku": "sku", "mpn": "mpn", "gtin": "gtin", "price": "offers.price"}
_AVAILABLE = {"InStock": True, "LimitedAvailability": True, "OutOfStock": False, "SoldOut": False}
_DISTINCTIVE_KEY = re.compile(r" [^\W\d]{2,} \d{3}")
_UNMISTAKABLE_LENGTH = 6
_TOO_MANY_NAMESAKES = 10

Witness = Callable[[Extraction, Origin], bool]
"""Says whether it applied. Raises Refusal if it objects."""


def inferred(extraction: Extraction, origin: Origin) -> Verdicts:
    verdicts: Verdicts = {}
    for name, (kind, witness) in _WITNESSES.items():
        try:
            if kind not in extraction.definition.distrust and witness(extraction, origin):
                verdicts[name] = None
        except Refusal as refusal:
            verdicts[name] = placed(refusal, extraction.document, "")
    return verdicts


def _own_key(extraction: Extraction) -> str | None:
    """The key of a page that is about one record, as `words`."""
    parts = [extraction.values.get(name) for name in extraction.definition.key]
    return None if extraction.layout.each or None in parts else words(" ".join(map(str, parts)))


def _key_against_url(extraction: Extraction, origin: Origin) -> bool:
    if not (origin.url and (key := _own_key(extraction))):
        return False
    url = url_words(origin.url)
    if key in url:
        return True
    another = _DISTINCTIVE_KEY.match(key) and _shape(key) in _shape(url)
    if not another and origin.listing and len(key.strip()) >= _UNMISTAKABLE_LENGTH:
        another = any(key in other for other in origin.listing.url_words)
    if another:
        message = f"This site's URLs hold the key, but {origin.url} lacks {quoted(key)}."
        raise misidentified("url_mismatch", message + _unless("url"))
    return False


def _redirect(extraction: Extraction, origin: Origin) -> bool:
    """Shops send the visitor of a discontinued product to its successor."""
    asked, got = origin.url, extraction.document.page.url
    key = _own_key(extraction)
    if not (asked and key) or extraction.document.page.role is None or asked == got:
        return False
    same = url_words(address(asked)).rstrip() + " " in url_words(address(got))
    named = origin.card and origin.card.name in extraction.values.values()
    if not (same or named or key in url_words(asked)):
        message = f"{asked} redirects to {got}, and nothing shows that it is the same item."
        raise misidentified("redirect", message + _unless("url"))
    return True


def _name_against_card(extraction: Extraction, origin: Origin) -> bool:
    listing, card = origin.listing, origin.card
    if not (listing and card and card.name) or extraction.layout.each:
        return False
    shown = {value for value in extraction.values.values() if isinstance(value, str)}
    if card.name in shown:
        if len(listing.names) == 1 and len(listing.cards) >= _TOO_MANY_NAMESAKES:
            message = f"All {len(listing.cards)} items of the listing are {quoted(card.name)}."
            raise implausible("placeholder", message + _unless("card"))
        return True
    if 2 * len(listing.names) <= len(listing.cards) + 1:  # the links say "Details", or are too few
        return False
    page = words(text_of(extraction.scope))
    own = [word for word in words(card.name).split() if not word.isdecimal()]
    others = (shown & listing.names) - {name for name in shown if name in text_of(card.around[-1])}
    if others or 2 * sum(f" {word}" in page for word in own) < len(own):
        message = f"The card is for {quoted(card.name)}, but the page is about something else."
        raise misidentified(CARD_MISMATCH, message + _unless("card"))
    return True


def _price_against_card(extraction: Extraction, origin: Origin) -> bool:
    listing, card, prices = origin.listing, origin.card, _prices(extraction)
    if not (listing and card and prices) or len(listing.cards) == 1 or extraction.layout.each:
        return False
    if any(witness.startswith("listing") for spec, _ in prices for witness in spec.same_as):
        return False
    converter = Converter(extraction.definition, listing.document)
    amounts = converter.amounts(card.around[-1], prices[0][0])
    if amounts and amounts.isdisjoint(amount for _, amount in prices):
        message = f"The page gives {prices[0][1]}, but its card gives {min(amounts)}."
        raise implausible(CARD_MISMATCH, message + _unless("card"))
    return bool(amounts)


def _values_against_markup(extraction: Extraction, origin: Origin) -> bool:
    if "schema.org" not in extraction.document.page.text:
        return False
    heard = False
    for name, spec in extraction.layout.fields.items():
        value = extraction.values.get(name)
        if value is None or spec.shape != "one":
            continue
        if said := _counterparts(extraction, name, spec):
            heard = True
            if _comparable(value) not in map(_comparable, said):
                other = "the visible price is" if spec.schema_ else "its markup gives"
                message = f"{name} is {quoted(value)}, but {other} {quoted(said[0])}."
                raise mismatch("markup_mismatch", message + _unless("markup"), spec, False)
    return heard


def _counterparts(extraction: Extraction, name: str, spec: FieldSpec) -> list[object]:
    """What the markup says of a visible value, or what is visible of a marked-up price."""
    if spec.schema_:
        is_price = spec.kind == "money" and name == "price"
        return [*sorted(extraction.converter.amounts(extraction.scope, spec))] if is_price else []
    if name == "in_stock" and isinstance(extraction.values[name], bool):
        states = [found.match.text for found in extraction.marked_up("offers.availability")]
        return [_AVAILABLE[s] for s in states] if _AVAILABLE.keys() >= set(states) else []
    if name not in _MARKED_UP or spec.tax == "net" or spec.kind is None:
        return []
    if spec.kind == "money" and not isinstance(extraction.values[name], Decimal):
        return []
    said = []
    for match in extraction.marked_up_as(spec, _MARKED_UP[name]):
        try:
            said.append(extraction.converter.one(match, spec.bare))
        except Refusal:
            continue  # Sloppy markup is common, and says nothing against the page.
    return said


def _comparable(value: object) -> object:
    return words(value) if isinstance(value, str) else value


def _prices(extraction: Extraction) -> list[tuple[FieldSpec, Decimal]]:
    return [
        (spec, value)
        for name, spec in extraction.layout.fields.items()
        if spec.kind == "money" and not spec.struck
        if isinstance(value := extraction.values.get(name), Decimal)
    ]


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text)


def _unless(kind: str) -> str:
    return f" If that is usual on this site, add {kind} to distrust."


_WITNESSES: dict[str, tuple[str, Witness]] = {
    "key against URL": ("url", _key_against_url),
    "redirect": ("url", _redirect),
    "name against card": ("card", _name_against_card),
    "price against card": ("card", _price_against_card),
    "values against markup": ("markup", _values_against_markup),
}
