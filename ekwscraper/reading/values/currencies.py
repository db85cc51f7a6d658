"""Which signs stand for which currency."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache

from ekwscraper.reading.values.locales import cldr

# Signs that shops use and CLDR may lack, without their closing full stop.
_CUSTOMARY = {
    "AED": "Dhs د.إ",
    "AMD": "֏",
    "AZN": "₼",
    "BAM": "KM",
    "BDT": "৳ Tk",
    "BGN": "лв",
    "BYN": "руб р",
    "CAD": "CDN$ C$",
    "CHF": "Fr SFr",
    "CNY": "元 RMB ¥ ￥",
    "CRC": "₡",
    "CZK": "Kč Kc",
    "DKK": "kr dkr",
    "EGP": "E£ ج.م جنيه",
    "EUR": "euro euros",
    "GEL": "₾",
    "HKD": "$",
    "HRK": "kn",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": "NIS ש״ח",
    "INR": "Rs",
    "IRR": "ریال ﷼",
    "JPY": "円 ¥ ￥",
    "KES": "KSh",
    "KRW": "원",
    "KWD": "KD",
    "KZT": "тг ₸",
    "MAD": "Dhs DHs",
    "MKD": "ден",
    "MYR": "RM",
    "NGN": "₦",
    "NOK": "kr nkr",
    "PEN": "S/ S/.",
    "PLN": "zł zl",
    "RON": "lei",
    "RSD": "din дин",
    "RUB": "₽ руб р рублей",
    "SAR": "ر.س",
    "SEK": "kr skr",
    "SGD": "S$",
    "THB": "฿ บาท",
    "TRY": "₺ TL",
    "TWD": "元",
    "UAH": "₴ грн",
    "VND": "đ VNĐ",
}
_SHARED = frozenset({"$", "¥", "￥", "kr", "Rs", "Fr", "F", "元", "руб", "р"})
_ALSO_WORDS = "ALL AMD ARM BAD BAN BEL BOB BOL CUP DOP GEL MAD MOP PEN SIT SOS SUR TOP USS XXX"
_FULL_STOP = re.compile(r"(?<=[^\W\dA-Z])\.$")


@cache
def codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())


@cache
def decimals(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


@lru_cache(maxsize=1024)
def stands_for(sign: str, currency: str, locale: str) -> bool:
    """Whether a shop that charges in this currency might write this beside a number."""
    if sign == currency or sign == cldr(locale).currency_symbols.get(currency):
        return True
    known = _signs(currency, locale)
    return _bare(sign.replace(" $", "$")) in known or all(
        _bare(word) in known for word in sign.split()
    )


@lru_cache(maxsize=1024)
def named_by(sign: str, locale: str) -> str | None:
    """The one currency that a reader in this locale takes the sign for."""
    from babel.numbers import get_territory_currencies

    if sign in codes():
        return sign
    territory = cldr(locale).territory
    # The latest one: by default Babel would ask the clock.
    for currency in get_territory_currencies(territory, date.max)[:1] if territory else ():
        if stands_for(sign, currency, locale):
            return currency
    if _bare(sign) in _SHARED:
        return None
    named = {code for code, symbol in cldr(locale).currency_symbols.items() if symbol == sign}
    named |= {code for code in _CUSTOMARY if _bare(sign) in _cased(_CUSTOMARY[code].split())}
    if dollar := re.fullmatch(r"([A-Z]{2})D? ?\$", sign):
        named |= codes() & {f"{dollar[1]}D"}
    return named.pop() if len(named) == 1 else None


def is_sign(word: str, locale: str) -> bool:
    """Whether it stands for any currency at all."""
    return (
        any(unicodedata.category(char) == "Sc" for char in word)
        or _bare(word) in _SHARED
        or named_by(word, locale) is not None
    )


@cache
def sign_pattern() -> str:
    """A regular expression for the signs and codes that shops write beside an amount."""
    customary = {sign for signs in _CUSTOMARY.values() for sign in signs.split()}
    # In other cases, the short ones are units and names too: 5 km, 6 ft, DIN 933.
    words = customary | _cased(["zł", "kr", "lei", "euro", "руб", "грн"]) | {"Eur", "eur"}
    words = (words | codes()) - {"р", "Р", "đ", "Fr", "KM", *_ALSO_WORDS.split()}
    spelled = "|".join(map(re.escape, sorted(filter(_is_word, words), key=len, reverse=True)))
    symbols = r"(?<![A-Za-z])(?:US |AU |C |[A-Z]{1,3})\$|\bE£|[$¢-¥֏৳฿\u20a0-\u20c0﷼￥円元원]"
    word = rf"(?<![^\W\d])(?:{spelled})(?![^\W\d])"
    letters = r"(?<=\d)đ|(?<![^\W\d])(?:р|Fr)\.|\bR(?= ?\d[\d ,]*\.\d\d\b)"
    return rf"(?:{symbols}|{word}(?:(?<=[^\W\dA-Z])\.)?|{letters})"


def _is_word(sign: str) -> bool:
    return sign[0].isalpha()


@cache
def _signs(currency: str, name: str) -> frozenset[str]:
    from babel import UnknownLocaleError

    locales = [cldr(name), cldr("en")]
    with suppress(UnknownLocaleError, ValueError):
        # A code starts with its country, whose own sign is the shortest: $ for CAD.
        locales.append(cldr(f"und_{currency[:2]}"))
    signs = {currency, *_CUSTOMARY.get(currency, "").split()}
    for locale in locales:
        signs.add(locale.currency_symbols.get(currency, currency))
        signs.add(locale.currencies.get(currency, currency))
    if "$" in signs:
        signs |= {f"{currency[:2]}$", f"{currency}$", f"${currency}"}
    return frozenset(map(_bare, _cased(signs)))


def _cased(signs: Iterable[str]) -> set[str]:
    """Not any mix of cases: GBp is pence."""
    return {case(sign) for sign in signs for case in (str, str.upper, str.lower, str.title)}


def _bare(sign: str) -> str:
    """Without the full stop of an abbreviation. The one in $.75 is a decimal point."""
    return _FULL_STOP.sub("", sign)
