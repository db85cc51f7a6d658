"""What suppliers call their columns, elements and keys, in English, Polish and German."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_THING = "(?:product|item|article|variant|offer) ?"
_OF = "(?: (?:produktu|towaru|artykulu|dostawcy|handlowa|katalogowy|pl|pol|en))*"
_A_SALE = r"(?:date )?(?:on )?(?:sale|special|promo\w*)(?: price| wazna)?"
_OF_A_SALE = "(?:promocji|ceny promocyjnej)"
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
    "sale_start": [
        f"{_A_SALE} (?:od|from|starts?)(?: date)?",
        f"(?:poczatek|data rozpoczecia) {_OF_A_SALE}",
    ],
    "sale_end": [
        f"{_A_SALE} (?:do|to|until|ends?)(?: date)?",
        f"(?:koniec|data zakonczenia) {_OF_A_SALE}",
    ],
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
_SALE = re.compile(r"\b(?:sale|special|promo\w*|discounted|po rabacie|(?:aktions|sonder)preis)\b")
_TAXES = {
    "net": re.compile(r"\b(?:net|netto|(?:ex|excl|excluding|without|bez) (?:vat|tax))\b"),
    "gross": re.compile(r"\b(?:gross|brutto|(?:inc|incl|including|with|z|^price) (?:vat|tax))\b"),
}
_PERCENTAGE = re.compile(r"(?<![\d ])\s*%|^%|\bproc|percent", re.IGNORECASE)
_PACK = re.compile(r"\b(?:opak\w*|karton|pack|box|case|(?:za|per|pro) \d{2,})\b")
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
        words, tax = words_of(place), tax_of(place)
        is_aside, is_for_a_pack = (bool(kind.search(words)) for kind in (_SIDE_PRICE, _PACK))
        return is_sale(place), is_aside, is_for_a_pack, tax == "net", tax is None

    found = (p for p in places if _PRICE.search(words_of(p)) and not _NO_PRICE.search(words_of(p)))
    return sorted((place for place in found if not _PERCENTAGE.search(place)), key=rank)


def is_sale(place: str) -> bool:
    return bool(_SALE.search(words_of(place)))


def tax_of(place: str) -> str | None:
    said = [tax for tax, words in _TAXES.items() if words.search(words_of(place))]
    return said[0] if len(said) == 1 else None


def is_the_same_price(old: str, new: str) -> bool:
    """Whether a new name could be the old one's, and not that of a former or a sale price."""
    is_another = {*_NO_PRICE.findall(words_of(new))} - {*_NO_PRICE.findall(words_of(old))}
    return not is_another and is_sale(new) == is_sale(old)


def are_twins(gross: str, net: str) -> bool:
    """Whether they name one price with tax and without, and not retail and purchase."""
    kinds = [(_SIDE_PRICE.findall(w), _PACK.findall(w)) for w in map(words_of, (gross, net))]
    return kinds[0] == kinds[1] and is_sale(gross) == is_sale(net)


def recognised(places: Iterable[str]) -> int:
    """How many of a product's main fields these places hold."""
    known = list(places)
    return sum(bool(named(field, known)) for field in ("sku", "title", "price", "in_stock", "gtin"))


def is_polish(places: Iterable[str]) -> bool:
    return any(_POLISH.search(words_of(place)) for place in places)
