"""Reads a sum written out in Polish, as clerks type it: any case ending, with or without spaces."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

_SPELLINGS = {
    0: "ZERO",
    1: "JEDEN JEDNA JEDNO JEDNEGO",
    2: "DWA DWIE DWOCH DWU",
    3: "TRZY TRZECH",
    4: "CZTERY CZTERECH",
    5: "PIEC PIECIU",
    6: "SZESC SZESCIU",
    7: "SIEDEM SIEDMIU",
    8: "OSIEM OSMIU",
    9: "DZIEWIEC DZIEWIECIU",
    10: "DZIESIEC DZIESIECIU",
    11: "JEDENASCIE JEDENASTU",
    12: "DWANASCIE DWUNASTU",
    13: "TRZYNASCIE TRZYNASTU",
    14: "CZTERNASCIE CZTERNASTU",
    15: "PIETNASCIE PIETNASTU",
    16: "SZESNASCIE SZESNASTU",
    17: "SIEDEMNASCIE SIEDEMNASTU",
    18: "OSIEMNASCIE OSIEMNASTU",
    19: "DZIEWIETNASCIE DZIEWIETNASTU",
    20: "DWADZIESCIA DWUDZIESTU",
    30: "TRZYDZIESCI TRZYDZIESTU",
    40: "CZTERDZIESCI CZTERDZIESTU",
    50: "PIECDZIESIAT PIECDZIESIECIU",
    60: "SZESCDZIESIAT SZESCDZIESIECIU",
    70: "SIEDEMDZIESIAT SIEDEMDZIESIECIU",
    80: "OSIEMDZIESIAT OSIEMDZIESIECIU",
    90: "DZIEWIECDZIESIAT DZIEWIECDZIESIECIU",
    100: "STO STU",
    200: "DWIESCIE DWUSTU",
    300: "TRZYSTA TRZYSTU",
    400: "CZTERYSTA CZTERYSTU",
    500: "PIECSET PIECIUSET",
    600: "SZESCSET SZESCIUSET",
    700: "SIEDEMSET SIEDMIUSET",
    800: "OSIEMSET OSMIUSET",
    900: "DZIEWIECSET DZIEWIECIUSET",
    10**3: "TYSIAC TYSIACE TYSIECY TYSIACA TYS",
    10**6: "MILION MILIONY MILIONOW MILIONA MLN",
    10**9: "MILIARD MILIARDY MILIARDOW MILIARDA MLD",
    10**12: "BILION BILIONY BILIONOW BILIONA",
}
_VALUES = {word: value for value, words in _SPELLINGS.items() for word in words.split()}
_NUMERAL = re.compile("|".join(sorted(_VALUES, key=len, reverse=True)))
_NUMERALS = rf"(?:(?>{_NUMERAL.pattern}) ?)++"
_CENTS = r"(?:GROSZ\w*|GR|(?:EURO)?CENT\w*|RAPP\w+|PENS\w*|FENIG\w*|SETN\w+)"
_WORD = rf"(?!(?:{_NUMERAL.pattern}|{_CENTS})\b)[A-Z]+"
_CURRENCY = rf"{_WORD}(?: {_WORD}){{0,2}}?"
_SUM = re.compile(
    rf"(?:SLOWNIE )?(?P<whole>{_NUMERALS})(?P<before>{_CURRENCY})?? ?(?:(?:I|ORAZ) )?"
    rf"(?:(?P<digits>\d\d?) ?(?:/ ?100(?: {_CENTS})?|{_CENTS})|(?P<cents>{_NUMERALS}){_CENTS}"
    rf"|(?P<hundredths>{_NUMERALS})/ ?100)?(?: (?P<after>{_CURRENCY}))??"
)


@dataclass(frozen=True)
class Spelled:
    amount: Decimal
    currency: str
    """The words that name it, if any do."""


def read_words(text: str) -> Spelled | None:
    """None if the words are not a sum."""
    words = " ".join(re.sub(r"[.,:;()-]", " ", text.upper()).split())
    plain = "".join(unicodedata.normalize("NFD", letter)[0] for letter in words).replace("Ł", "L")
    if not (found := _SUM.fullmatch(plain)):
        return None
    whole = _integer(found["whole"])
    cents = int(found["digits"] or 0) or _integer(found["cents"] or found["hundredths"] or "")
    if whole is None or cents is None or cents > 99:
        return None
    currency = " ".join(words[slice(*found.span(side))] for side in ("before", "after"))
    return Spelled(whole + Decimal(cents) / 100, currency.strip())


def _integer(numerals: str) -> int | None:
    """None unless each numeral has a lower place than the one before it."""
    total, group, room, last_scale = 0, 0, 1000, 10**15
    for value in map(_VALUES.__getitem__, _NUMERAL.findall(numerals)):
        if value >= 1000:
            if value >= last_scale:
                return None
            total, group, room, last_scale = total + (group or 1) * value, 0, 1000, value
        elif value >= room:
            return None
        else:
            group += value
            room = 100 if value >= 100 else 10 if value >= 20 else 0
    return total + group
