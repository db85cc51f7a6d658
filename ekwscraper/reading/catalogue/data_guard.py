"""What a feed says of its price in places that no field reads: a sale, a currency, a title."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from lxml import etree

from ekwscraper.messages import N_, Message
from ekwscraper.reading.catalogue.amounts import value_of
from ekwscraper.reading.catalogue.data import PARENT, TableRow, held
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec, plain
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.feeds import names, terms
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.refusals import changed, foreign, implausible, quoted
from ekwscraper.reading.values import currencies
from ekwscraper.reading.values.numbers import NUMERAL

_SALE = N_(
    "{place} holds {text}, which looks like a sale price. Name it in the price's sale, or list "
    "it in ignore_text."
)
_CURRENCY = N_("{place} says {text}, not {code}. If it is not the price's, list it in ignore_text.")
_TERMS = N_(
    "The list's header or title says {text}, which does not fit the price's {option}. If it is "
    "about something else, list its words in ignore_text."
)
_AMOUNT = re.compile(rf"\D{{0,4}}({NUMERAL.pattern})(?![\d.,]| ?%)")


def guard_data(row: Extraction) -> None:
    name = row.definition.roles.get("price", "")
    if row.violations or not isinstance(price := row.values.get(name), Decimal):
        return
    spec = row.layout.fields[name]
    try:
        _check_headings(row, spec)
        for place, value in _suspects(held(row.scope)):
            if (text := str(value).strip()) and plain(place) not in row.layout.ignored:
                if _names_a_sale(place):
                    _check_sale(row, spec, price, place, text)
                else:
                    _check_currency(row, spec, place, text)
    except Refusal as refusal:
        row.refuse(refusal, name)


def _check_headings(row: Extraction, spec: FieldSpec) -> None:
    """The price's own name has the last word. A title over the table says the rest."""
    part, ignored = row.document.part, row.layout.ignored
    title = [line for line in (part.above if part else ()) if not _holds_any(line, ignored)]
    general = terms.of_title(*title)
    for name in filter(None, (spec.place_in_data, spec.sale)):
        own = terms.Terms() if plain(name) in ignored else terms.of_header(name)
        said = own.over(general)
        currency = row.definition.currency_of(spec)
        is_foreign = not any(currencies.stands_for(sign, currency, "en") for sign in said.signs)
        if said.signs and is_foreign and not _names_its_currency(row, spec):
            raise foreign("currency", _unfit(said.signs[0], "currency"))
        # Whoever picks the column "Net price" knows what it holds, but a title may be new.
        is_chosen = name == spec.place_in_data
        usual_tax = spec.tax or (is_chosen and own.tax) or "gross"
        if said.tax and said.tax != usual_tax:
            raise implausible("price_label", _unfit(said.tax, "tax"))
        usual_unit = spec.unit or (own.unit if is_chosen else None)
        if (said.unit or said.is_per_piece) and not terms.is_same_unit(said.unit, usual_unit):
            raise implausible("price_label", _unfit(said.unit or "1", "unit"))


def _holds_any(line: str, phrases: frozenset[str]) -> bool:
    return any(phrase in plain(line) for phrase in phrases)


def _names_its_currency(row: Extraction, spec: FieldSpec) -> bool:
    texts = (match.text for match in select(spec.selector or "", row.scope))
    return bool(spec.currency_in or re.search(currencies.sign_pattern(), " ".join(texts)))


def _unfit(text: str, option: str) -> Message:
    return Message(_TERMS, text=quoted(text), option=option)


def _check_sale(row: Extraction, spec: FieldSpec, price: Decimal, place: str, text: str) -> None:
    if not (found := _AMOUNT.match(text)):
        return
    is_a_result = re.fullmatch(r"\d+\.\d{4,}", found[1])  # of a formula
    sale = Decimal(found[1]) if is_a_result else value_of(found[1])
    if spec.minor_units is not None:
        sale = sale.scaleb(-currencies.decimals(row.definition.currency_of(spec)))
    is_read = sale in row.values.values() or (
        spec.sale and any(match.text for match in select(spec.beside(spec.sale), row.scope))
    )
    if 0 < sale < price - Decimal("0.01") and not is_read:
        raise changed("unread_sale", Message(_SALE, place=place, text=quoted(text)))


def _check_currency(row: Extraction, spec: FieldSpec, place: str, text: str) -> None:
    code = row.definition.currency_of(spec)
    is_another = currencies.is_sign(text.upper(), "en") and not any(
        currencies.stands_for(sign, code, "en") for sign in (text, text.upper())
    )
    is_accounted_for = any(other.currency_in for other in row.layout.fields.values())
    if is_another and not is_accounted_for:
        raise foreign("currency", Message(_CURRENCY, place=place, text=quoted(text), code=code))


def _suspects(item: Any) -> Iterator[tuple[str, Any]]:
    """The item's places that are named like a sale price or a currency, with their values."""
    if isinstance(item, TableRow):
        for header in filter(_is_suspect, item.columns):
            cells = (item.cells[at] for at in item.columns[header] if at < len(item.cells))
            yield from ((header, cell) for cell in cells)
    elif isinstance(item, dict):
        for key, value in item.items():
            if isinstance(value, dict) and key != PARENT and names.prices([key]):
                inner = ((f"{key}.{name}", one) for name, one in value.items())
                yield from (pair for pair in inner if _is_suspect(pair[0]) and pair[1])
            elif _is_suspect(key) and isinstance(value, str | int | float):
                yield key, value
    elif etree.iselement(item):
        tags = ((str(child.tag).rpartition("}")[2], child.text or "") for child in item)
        attributes = (pair for holder in (item, *item.iterancestors()) for pair in holder.items())
        yield from (pair for pair in (*tags, *attributes) if _is_suspect(pair[0]))


@lru_cache(maxsize=4096)
def _is_suspect(place: str) -> bool:
    return _names_a_sale(place) or bool(names.named("currency", [place]))


@lru_cache(maxsize=4096)
def _names_a_sale(place: str) -> bool:
    return names.is_sale(place) and bool(names.prices([place]))
