"""Witnesses that need no declaration. Each speaks only where the site shows that it applies."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial

from ekwscraper.messages import N_, Message
from ekwscraper.reading.catalogue import markup
from ekwscraper.reading.catalogue.amounts import ShownAmount, are_neighbours
from ekwscraper.reading.catalogue.data import is_data
from ekwscraper.reading.catalogue.display import Display
from ekwscraper.reading.catalogue.document import placed
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec
from ekwscraper.reading.catalogue.nodes import text_of
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.catalogue.stock_words import IN_MARKUP
from ekwscraper.reading.catalogue.urls import address, url_words, words
from ekwscraper.reading.catalogue.visible_text import VisibleText
from ekwscraper.reading.catalogue.witnesses import CARD_MISMATCH, Origin, Verdicts, mismatch
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.refusals import foreign, implausible, misidentified, quoted
from ekwscraper.reading.values import currencies

TERMS = "terms against page"

_MARKED_UP = {"sku": "sku", "mpn": "mpn", "gtin": "gtin", "price": "offers.price"}
_UNSEEN = re.compile(r"::(?:attr|json)\(|/@[\w-]+$")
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
            verdicts[name] = placed(refusal, extraction.document, refusal.violation.field)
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
        message = Message(
            "This site's URLs hold the key, but {url} lacks {key}.", url=origin.url, key=quoted(key)
        )
        raise misidentified("url_mismatch", _unless_usual(message, "url"))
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
        message = Message(
            "{asked} redirects to {got}, and nothing shows that it is the same item.",
            asked=asked,
            got=got,
        )
        raise misidentified("redirect", _unless_usual(message, "url"))
    return True


def _name_against_card(extraction: Extraction, origin: Origin) -> bool:
    listing, card = origin.listing, origin.card
    if not (listing and card and card.name) or extraction.layout.each or is_data(extraction.scope):
        return False
    shown = {value for value in extraction.values.values() if isinstance(value, str)}
    if card.name in shown:
        if len(listing.names) == 1 and len(listing.cards) >= _TOO_MANY_NAMESAKES:
            message = Message(
                "All {cards} items of the listing are {name}.",
                cards=len(listing.cards),
                name=quoted(card.name),
            )
            raise implausible("placeholder", _unless_usual(message, "card"))
        return True
    if 2 * len(listing.names) <= len(listing.cards) + 1:  # the links say "Details", or are too few
        return False
    page = words(text_of(extraction.scope))
    own = [word for word in words(card.name).split() if not word.isdecimal()]
    others = (shown & listing.names) - {name for name in shown if name in text_of(card.around[-1])}
    if others or 2 * sum(f" {word}" in page for word in own) < len(own):
        message = Message(
            "The card is for {name}, but the page is about something else.", name=quoted(card.name)
        )
        raise misidentified(CARD_MISMATCH, _unless_usual(message, "card"))
    return True


def _price_against_card(extraction: Extraction, origin: Origin) -> bool:
    listing, card, prices = origin.listing, origin.card, _prices(extraction)
    if not (listing and card and prices) or len(listing.cards) == 1 or extraction.layout.each:
        return False
    if any(witness.startswith("listing") for spec, _ in prices for witness in spec.same_as):
        return False
    shown = VisibleText(listing.document, card.around[-1]).amounts
    amounts = extraction.converter.amounts(shown, prices[0][0])
    plain = [amount.value for amount in amounts if amount.is_plain]
    said = {amount.value for amount in amounts if amount.kind != "former"}
    if any(plain) and said.isdisjoint(value for _, value in prices):
        spec, price = prices[0]
        if price is None:
            message = Message(
                "{place} gives no price, but the card shows {shown}. Correct the selector, or read "
                "the price in another layout.",
                place=spec.selector or spec.schema_,
                shown=min(plain),
            )
            raise implausible(CARD_MISMATCH, message)
        message = Message(
            "The page gives {price}, but its card gives {plain}.", price=price, plain=min(plain)
        )
        raise implausible(CARD_MISMATCH, _unless_usual(message, "card"))
    return bool(plain)


def _values_against_markup(extraction: Extraction, origin: Origin) -> bool:
    """What a visitor sees is compared with the markup."""
    heard, document = False, extraction.document
    if document.format or "schema.org" not in document.page.text:
        return False
    for role, name in extraction.definition.roles.items():
        spec, value = extraction.layout.fields[name], extraction.values.get(name)
        is_for_the_page = role in ("price", "stock") and _is_unseen(spec)
        if value is not None and not (spec.schema_ or is_for_the_page):
            said = _marked_up(extraction, role, spec, value)
            heard |= _compare(extraction, name, said, Message("its markup gives"))
    return heard


def _value_against_page(role: str, extraction: Extraction, origin: Origin) -> bool:
    """What no visitor sees is compared with the page."""
    name = extraction.definition.roles.get(role)
    if not name or not _is_unseen(spec := extraction.layout.fields[name]):
        return False
    if extraction.document.format or (extraction.layout.each and is_data(extraction.scope)):
        return False
    if isinstance(value := extraction.values.get(name), bool):
        return _compare(extraction, name, _shown_stock(extraction, value), Message("the page says"))
    said = _shown_price(extraction, spec, value) if isinstance(value, Decimal) else []
    return _compare(extraction, name, said, Message("the visible price is"))


def _terms_against_page(extraction: Extraction, origin: Origin) -> bool:
    """A price in markup or JSON is a bare number. The page says in what, and for what."""
    name, document = extraction.definition.roles.get("price"), extraction.document
    if not name or not _is_unseen(spec := extraction.layout.fields[name]):
        return False
    if document.format or extraction.layout.each:
        return False
    shown = [amount for amount in _display(extraction).amounts if amount.kind == "current"]
    same = [amount for amount in shown if amount.value == extraction.values.get(name)]
    try:
        if is_data(extraction.scope):
            _check_currency(extraction, spec, same)
        if same and all(_has_other_terms(amount, shown, spec) for amount in same):
            template = N_("The page shows the price as {text}. Declare that with tax or unit.")
            raise implausible("price_label", Message(template, text=_as_shown(same[0])))
    except Refusal as refusal:
        raise Refusal(replace(refusal.violation, field=name)) from None
    return bool(same)


def _check_currency(extraction: Extraction, spec: FieldSpec, same: list[ShownAmount]) -> None:
    """The markup names its own currency, and JSON may not."""
    currency = extraction.definition.currency_of(spec)
    products = markup.items(extraction.document.root, "Product")
    stated = markup.properties(products, ["offers", "priceCurrency"])
    signs = {one.match.text.upper() for one in stated} & currencies.codes()
    signs = signs or {one.sign for one in same if one.sign and currencies.named_by(one.sign, "en")}
    if signs and not any(currencies.stands_for(sign, currency, "en") for sign in signs):
        template = N_("The page shows the price as {text}, not in {currency}.")
        text = _as_shown(same[0]) if same else quoted(min(signs))
        raise foreign("currency", Message(template, text=text, currency=currency))


def _has_other_terms(amount: ShownAmount, shown: list[ShownAmount], spec: FieldSpec) -> bool:
    # In "£22.50 Ex VAT £18.75" the words may belong to either.
    is_its_own = all(other.before != amount.after for other in shown if other is not amount)
    is_net = amount.tax == "net" and (is_its_own or not amount.after)
    return (is_net and spec.tax != "net") or (amount.is_per_measure and not spec.unit)


def _as_shown(amount: ShownAmount) -> str:
    return quoted(" ".join([amount.before, amount.numeral, amount.sign, amount.after]))


def _is_unseen(spec: FieldSpec) -> bool:
    return bool(spec.schema_ or _UNSEEN.search(spec.selector or ""))


def _compare(extraction: Extraction, name: str, said: list[object], other: str) -> bool:
    if said and _comparable(value := extraction.values[name]) not in map(_comparable, said):
        message = Message(
            "{name} is {value}, but {other} {said}.",
            name=name,
            value=quoted(value),
            other=other,
            said=quoted(said[0]),
        )
        refusal = mismatch(
            "markup_mismatch",
            _unless_usual(message, "markup"),
            extraction.layout.fields[name],
            False,
        )
        raise Refusal(replace(refusal.violation, field=name))
    return bool(said)


def _shown_price(extraction: Extraction, spec: FieldSpec, value: Decimal) -> list[object]:
    """The amount nearest to the product's name decides whether this one is a former price."""
    display = _display(extraction)
    amounts = extraction.converter.amounts(display.amounts, spec)
    same = next((a for a in amounts if a.value == value and a.kind != "other"), None)
    if same and same.kind != "former":
        return [(display.visible.undercut(same) or same).value]
    others = [a for a in amounts if a.is_plain and a.value not in (0, value)]
    # The price may be drawn in a way that is not taken for an amount, such as inside a link.
    drawn = None if same else display.drawn_at(value)
    if others and drawn is not None and drawn <= display.distance(others[0].end):
        return [value]
    current: list[object] = [amount.value for amount in others]
    return current or (["struck through"] if same else [])


def _shown_stock(extraction: Extraction, value: bool) -> list[object]:
    shown = _display(extraction).stock
    return [value] if any(one.is_in == value for one in shown) else [one.text for one in shown]


def _marked_up(extraction: Extraction, role: str, spec: FieldSpec, value: object) -> list[object]:
    if role == "stock" and isinstance(value, bool):
        states = [found.match.text for found in extraction.marked_up("offers.availability")]
        return [IN_MARKUP[state] for state in states] if IN_MARKUP.keys() >= set(states) else []
    if role not in _MARKED_UP or spec.tax == "net":
        return []
    if role == "price" and not isinstance(value, Decimal):
        return []
    said = []
    for match in extraction.marked_up_as(spec, _MARKED_UP[role]):
        try:
            said.append(extraction.converter.one(match, spec.bare))
        except Refusal:
            continue  # Sloppy markup is common, and says nothing against the page.
    if role == "price" and said and value not in said:
        # Markup that holds the former or the net price says nothing against the one beside it.
        amounts = _display(extraction).amounts
        beside = [a for a in amounts for b in amounts if b.value == value and are_neighbours(a, b)]
        former = {a.value for a in beside if a.kind == "former" or a.tax == "net"}
        said = [price for price in said if price not in former]
    return said


def _display(extraction: Extraction) -> Display:
    name = extraction.layout.fields.get(extraction.definition.roles.get("name", ""))
    scope = extraction.document.root if is_data(extraction.scope) else extraction.scope
    found = select(name.selector, scope) if name and name.selector else []
    heading = next((match.node for match in found if match.shown), None)
    return extraction.converter.display(scope, heading)


def _comparable(value: object) -> object:
    return words(value) if isinstance(value, str) else value


def _prices(extraction: Extraction) -> list[tuple[FieldSpec, Decimal | None]]:
    """The record's price first, which may be null, and then its other current amounts."""
    fields, read = extraction.layout.fields, extraction.values
    main = extraction.definition.roles.get("price")
    return [
        (fields[name], read[name])
        for name in sorted(fields, key=lambda name: name != main)
        if fields[name].kind == "money" and not fields[name].struck and name in read
        if isinstance(read[name], Decimal) or (name == main and read[name] is None)
    ]


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text)


def _unless_usual(message: str, kind: str) -> str:
    advice = Message("If that is usual on this site, add {kind} to distrust.", kind=kind)
    return Message.join(" ", [message, advice])


_WITNESSES: dict[str, tuple[str, Witness]] = {
    "key against URL": ("url", _key_against_url),
    "redirect": ("url", _redirect),
    "name against card": ("card", _name_against_card),
    "price against card": ("card", _price_against_card),
    "values against markup": ("markup", _values_against_markup),
    "price against page": ("markup", partial(_value_against_page, "price")),
    TERMS: ("markup", _terms_against_page),
    "stock against page": ("markup", partial(_value_against_page, "stock")),
}
