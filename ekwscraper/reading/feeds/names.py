"""What suppliers call their columns, elements and keys, in English, Polish and German."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_THING = "(?:product|item|article|variant|offer) ?"
_OF = "(?: (?:produktu|towaru|artykulu|dostawcy|handlowa|katalogowy|pl|pol|en))*"
_A_SALE = "(?:sale|special|promo\\w*)(?: price| wazna)?"
# The surest first. Each must match the whole name.
_NAMES = {
    "sku": [
        f"(?:{_THING}|kod |supplier )?sku(?: code)?",
        f"(?:symbol|indeks|kod){_OF}|(?:nr|numer) (?:kat|katalogowy|artykulu|produktu|ref)"
        f"|(?:{_THING}|(?:part|stock|catalog|catalogue|cat|art) )(?:code|no|nr|number|ref)"
        "|code|ref|reference|artikel ?(?:nummer|nr)",
        f"(?:{_THING})?id{_OF}|identyfikator",
    ],
    "title": [
        f"(?:{_THING}|description )?(?:title|name)|(?:nazwa|tytul){_OF}"
        "|(?:artikel)?bezeichnung|produktname",
        "product|item|article|produkt|towar|artykul|asortyment",
        f"(?:{_THING})?description|opis{_OF}",
    ],
    "in_stock": [
        "(?:is )?(?:in ?stock|available)|availability|stock status|(?:czy )?dostepn(?:y|e|osc)"
        "|(?:na stanie|w magazynie)|verfugbar(?:keit)?",
        "stock(?: level| qty| quantity| count)?|(?:qty|quantity) (?:in stock|available|on hand)"
        "|on hand|inventory(?: quantity)?|stany?(?: mag| magazynow[ye]| magazynu)?(?: szt)?|magazyn"
        "|ilosc (?:na stanie|w magazynie|dostepna)|(?:lager)?bestand",
        "qty|quantity|ilosc(?: szt)?",
    ],
    "currency": ["(?:prices? )?currency(?: code)?|waluta|wahrung"],
    "gtin": [r"(?:kod )?(?:gtin|ean|upc) ?\d*(?: code)?|barcode|kod kreskowy"],
    "mpn": ["mpn|kod producenta|manufacturer (?:code|part number)"],
    "brand": ["(?:brand|manufacturer|producer|vendor)(?: name)?|marka|producent|hersteller|marke"],
    "unit": ["j ?m|jedn(?:ostka)?(?: miary)?|unit(?: of measure)?|uom|(?:mengen)?einheit"],
    "category": ["(?:product )?category|product type|kategoria|grupa(?: towarowa)?|kategorie"],
    "url": [f"(?:{_THING})?(?:link|url)|permalink|link href|link do produktu"],
    "sale_dates": ["sale price effective date"],
    "sale_start": [f"(?:date )?{_A_SALE} (?:od|from|starts?)(?: date)?|poczatek promocji"],
    "sale_end": [f"(?:date )?{_A_SALE} (?:do|to|until|ends?)(?: date)?|koniec promocji"],
}
_PRICE = re.compile(r"\b(?:prices?|cena|ceny|\w*preis)\b|^(?:promo\w* )?(?:netto|brutto)\b|^cost\b")
_NO_PRICE = re.compile(
    r"\b(?:old|was|former|previous|compare|lowest|min|max|shipping|delivery|installment|loyalty"
    r"|currency|date|measure|type|id|valid|stara|poprzednia|przed|najnizsza|omnibus|dostawy"
    r"|wysylki|waluta|data|zmiana|rate|versand\w*|starts?|ends?|until)\b"
)
_SIDE_PRICE = re.compile(
    r"\b(?:rrp|msrp|srp|list|retail|regular|original|suggested|recommended|cost|purchase"
    r"|sugerowana|katalogowa|regularna|detaliczna|zakupu|uvp)\b"
)
_SALE = re.compile(r"\b(?:sale|special|promo\w*|discounted|po rabacie)\b")
_TAXES = {
    "net": re.compile(r"\b(?:net|netto|(?:ex|excl|excluding|without|bez) (?:vat|tax))\b"),
    "gross": re.compile(r"\b(?:gross|brutto|(?:inc|incl|including|with|z|^price) (?:vat|tax))\b"),
}
_SIGN = r"(?P<sign>[$€£]|(?<![^\W_])(?:zł|pln|eur|usd|gbp|chf|czk)(?![^\W_]))"
# Beside a number or after "rate", a sign belongs to an exchange rate or to a least order.
_CURRENCY = re.compile(
    rf"(?P<aside>\b(?:kurs\w*|rate)\W+|\d ?)?(?P<named>\b(?:w|in) )?{_SIGN}(?P<number>[ :=]*\d)?",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"(?:\b(?:za|per|pro) |/ ?)(\d{2,} ?[^\W\d]{0,6}\.?)|\b(opak\w*\.?|karton|pack|box|case)(?!\w)",
    re.IGNORECASE,
)
_OF_PRICES = re.compile(r"price|\bcen[ay]\b|preis", re.IGNORECASE)
_POLISH = re.compile(r"\b(?:cena|nazwa|kod|indeks|towar|stan|ilosc|dostepnosc|waluta|produktu)\b")
_STRUCTURE = re.compile(r"^(?:_parent\.|(?:\.\./)+)|[\w/]*\[@name=|\b\w+:(?=\w)|\[@[\w:]+='\w+'\]$")


@lru_cache(maxsize=4096)
def words_of(place: str) -> str:
    """Of `g:salePrice` they are "sale price"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _STRUCTURE.sub("", place)).casefold()
    name = (
        unicodedata.normalize("NFKD", name.replace("ł", "l").replace("#", " no"))
        .encode("ascii", "ignore")
        .decode()
    )
    return re.sub(" (?:value|amount|text)$", "", " ".join(re.findall(r"[a-z\d]+", name)))


def named(field: str, places: Iterable[str]) -> list[str]:
    """The places whose names say that they hold the field, the surest first."""
    if field == "price":
        return prices(places)
    known = list(places)
    return [p for name in _NAMES[field] for p in known if re.fullmatch(name, words_of(p))]


def prices(places: Iterable[str]) -> list[str]:
    """What a buyer pays comes first, gross before net. A sale price may be empty, so it is last."""

    def rank(place: str) -> tuple[bool, ...]:
        is_aside, tax = bool(_SIDE_PRICE.search(words_of(place))), tax_of(place)
        return is_sale(place), is_aside, bool(terms_of(place).unit), tax == "net", tax is None

    found = (p for p in places if _PRICE.search(words_of(p)) and not _NO_PRICE.search(words_of(p)))
    return sorted(found, key=rank)


def is_sale(place: str) -> bool:
    return bool(_SALE.search(words_of(place)))


def tax_of(place: str) -> str | None:
    said = [tax for tax, words in _TAXES.items() if words.search(words_of(place))]
    return said[0] if len(said) == 1 else None


class Terms(NamedTuple):
    signs: tuple[str, ...]
    tax: str | None
    unit: str | None
    """Of a price that is not for one piece: "100 szt."."""


@lru_cache(maxsize=1024)
def terms_of(place: str, title: str = "") -> Terms:
    """What a price's name says of it or, where that is silent, the title over its table."""
    of_prices = title if _OF_PRICES.search(title) else ""
    # A title may speak of packs for other reasons, so there it takes a number.
    own, general = _QUANTITY.search(place), _QUANTITY.search(of_prices)
    unit = (own[1] or own[2]) if own else general and general[1]
    return Terms(_signs(place) or _signs(title), tax_of(place) or tax_of(of_prices), unit)


def _signs(text: str) -> tuple[str, ...]:
    found = _CURRENCY.finditer(text)
    return tuple(
        one["sign"].upper() for one in found if one["named"] or not (one["aside"] or one["number"])
    )


def is_the_same_price(old: str, new: str) -> bool:
    """Whether a new name could be the old one's, and not that of a former or another price."""
    if {*_NO_PRICE.findall(words_of(new))} - {*_NO_PRICE.findall(words_of(old))}:
        return False
    was, now = terms_of(old), terms_of(new)
    is_retaxed = now.tax != was.tax and (now.tax == "net" or bool(now.tax and was.tax))
    return not is_retaxed and now.unit == was.unit and is_sale(new) == is_sale(old)


def are_twins(gross: str, net: str) -> bool:
    """Whether they name one price with tax and without."""
    own = (_TAXES[tax].sub("", words_of(p)) for tax, p in (("gross", gross), ("net", net)))
    return len({frozenset(_PRICE.sub("", words).split()) for words in own}) == 1


def recognised(places: Iterable[str]) -> int:
    """How many of a product's main fields these places hold."""
    known = list(places)
    return sum(bool(named(field, known)) for field in ("sku", "title", "price", "in_stock", "gtin"))


def is_polish(places: Iterable[str]) -> bool:
    return any(_POLISH.search(words_of(place)) for place in places)
