"""The currency, the tax and the quantity that a price's header, or a list's title, states."""

import re
from functools import lru_cache
from typing import NamedTuple

from ekwscraper.reading.feeds.names import tax_of

_PRICES = r"\b(?:prices?|cen(?:[ay]|ami|nik)|preise?|preisliste)\b"
_OF_PRICES = re.compile(rf"{_PRICES}|\b(?:waluta|currency|währung)\b|^\W*\w{{0,3}}\W*$", re.I)
_SENTENCE_END = re.compile(r"[.;!] +(?=[A-ZĄ-Ż])")
_EXCHANGE_RATE = re.compile(r"\b(?:kurs|exchange rate|rate\b).*", re.IGNORECASE)
_SIGN = r"[$€£]|(?<![^\W_])(?:zł|pln|eur|usd|gbp|chf|czk)(?![^\W_]|-)"
_AMOUNT = re.compile(rf"(?<![\d.])(?!20\d\d\b)\d[\d ,]* ?(?:{_SIGN})|[$€£] ?\d", re.IGNORECASE)
# Further from that word, "net" is about a least order, a weight or a term of payment.
_NEAR_PRICES = re.compile(rf"(?:\w+ )?{_PRICES}(?:[ :,(]+[^\W\d]+\.?){{0,4}}", re.IGNORECASE)
_QUANTITY = (
    r"(?:\b(?:za|per|pro) |(?<!\d)/ ?)"
    r"(?P<unit>\d[\d ]*(?:szt\w*|pcs|pieces|units|st(?:k|ück)?|kg|g|mb?|l)\b\.?)"
)
_OWN_QUANTITY = re.compile(rf"{_QUANTITY}|\b(?P<pack>opak\w*\.?|karton|pack|box|case)(?!\w)", re.I)
_STATED_QUANTITY = re.compile(rf"{_PRICES}(?: [^\W\d]+){{0,4}} ?{_QUANTITY}", re.IGNORECASE)


class Terms(NamedTuple):
    signs: tuple[str, ...] = ()
    tax: str | None = None
    unit: str | None = None
    """Of a price that is not for one piece: "100 szt."."""
    is_per_piece: bool = False
    """It says so."""

    def over(self, other: "Terms") -> "Terms":
        quantity = self if self.unit or self.is_per_piece else other
        return quantity._replace(signs=self.signs or other.signs, tax=self.tax or other.tax)


@lru_cache(maxsize=1024)
def of_header(name: str) -> Terms:
    found = _OWN_QUANTITY.search(name)
    return _terms(name, tax_of(name), found and (found["unit"] or found["pack"]))


@lru_cache(maxsize=1024)
def of_title(*lines: str) -> Terms:
    """Only sentences about the prices count, since a title also holds addresses and small print."""
    terms = Terms()
    for sentence in (part for line in lines for part in _SENTENCE_END.split(line)):
        if _OF_PRICES.search(sentence):
            taxes = (tax_of(near[0]) for near in _NEAR_PRICES.finditer(sentence))
            quantity = _STATED_QUANTITY.search(sentence)
            rest = _AMOUNT.sub("", _EXCHANGE_RATE.sub("", sentence))
            own = _terms(rest, next(filter(None, taxes), None), quantity and quantity["unit"])
            terms = terms.over(own)
    return terms


def is_same_unit(one: str | None, other: str | None) -> bool:
    """However they are shortened."""
    first, second = (re.sub(r"\W", "", unit or "").casefold() for unit in (one, other))
    return bool(first) == bool(second) and (first.startswith(second) or second.startswith(first))


def _terms(text: str, tax: str | None, unit: str | None) -> Terms:
    signs = tuple(sign.upper() for sign in re.findall(_SIGN, text, re.IGNORECASE))
    is_per_piece = bool(unit and re.match(r"1 ?(?:sz|p|u|st)", unit, re.IGNORECASE))
    return Terms(signs, tax, None if is_per_piece else unit, is_per_piece)
