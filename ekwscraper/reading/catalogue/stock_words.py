"""How shops say that an item can be had, or cannot."""

import re

IN_MARKUP = {
    "InStock": True,
    "LimitedAvailability": True,
    "OnlineOnly": True,
    "OutOfStock": False,
    "SoldOut": False,
    "Discontinued": False,
}
"""PreOrder and BackOrder are neither."""

# By language: in stock, and out of stock.
_WORDINGS = {
    "en": (
        "in stock|available|available now|low stock|in stock online|last items in stock",
        "out of stock|sold out|unavailable|not available|no longer available|not in stock",
    ),
    "pl": (
        "dostępny|w magazynie|dostępna|dostępne|na stanie|dostępny od ręki"
        "|ostatnie sztuki w magazynie|ostatnie sztuki|ostatnia sztuka",
        "niedostępny|brak w magazynie|wyprzedany|niedostępna|niedostępne|wyprzedane|brak towaru"
        "|brak na stanie|brak na magazynie",
    ),
    "de": (
        "auf lager|lieferbar|verfügbar|vorrätig",
        "ausverkauft|nicht verfügbar|nicht auf lager|nicht lieferbar|nicht vorrätig|vergriffen"
        "|nicht zur verfügung",
    ),
    "fr": ("en stock|disponible", "rupture de stock|épuisé|indisponible|en rupture de stock"),
    "es": ("en stock|disponible|en existencias", "agotado|no disponible|sin stock|sin existencias"),
    "it": ("disponibile|disponibilità immediata", "non disponibile|esaurito"),
    "pt": ("em estoque|em stock|disponível", "esgotado|indisponível"),
    "nl": ("op voorraad", "uitverkocht|niet op voorraad|niet leverbaar"),
    "cs": ("skladem", "vyprodáno|není skladem"),
    "sk": ("skladom|na sklade", "vypredané|nie je skladom"),
    "sv": ("i lager", "slut i lager|slutsåld"),
    "ru": ("в наличии|есть в наличии", "нет в наличии"),
    "ja": ("在庫あり", "在庫切れ|売り切れ"),
    "uk": ("в наявності|є в наявності", "немає в наявності"),
}
_MEANINGS = {
    wording: is_in
    for lists in _WORDINGS.values()
    for wordings, is_in in zip(lists, (True, False), strict=True)
    for wording in wordings.split("|")
}
LABEL = (
    "availability|stock|status|dostępność|verfügbarkeit|disponibilit[éà]|disponibilidade?"
    "|dostupnos[tť]|voorraad|lagerstatus|наличие|наявність"
)
_SUBJECT = (
    r"(?:sorry, )?(?:this )?(?:item|product) is|(?:ten )?(?:produkt|towar)(?: jest)?"
    r"|(?:dieser |dieses )?(?:artikel|produkt) (?:ist|steht)"
    r"|ce produit est|(?:este )?produc?to(?: está)?"
)
_FOR_NOW = "currently|temporarily|chwilowo|obecnie|derzeit|leider|sofort|actuellement|attualmente"
_ASIDE = (
    r" ?[(:] ?[>]?[1-9]\d*[^()\d]{0,20}\)?| and unavailable| i niedostępny"
    r"|(?<=stock)\W+(?:order soon|more on the way|can be backordered)"
)
_STATEMENT = re.compile(
    rf"\W*(?:(?:{LABEL}) ?: ?)?(?:(?:{_SUBJECT}) )?(?:(?:{_FOR_NOW}) )*"
    rf"(?:(?:only )?[1-9]\d* (?:left )?)?(?P<wording>{'|'.join(_MEANINGS)})(?:{_ASIDE})?\W*",
    re.IGNORECASE,
)


def says_in_stock(text: str) -> bool | None:
    """What the text says, if it is nothing but a statement on stock."""
    found = _STATEMENT.fullmatch(text) if len(text) < 80 else None
    return _MEANINGS.get(found["wording"].lower()) if found else None
