"""The locale and the currency in which a site writes its prices."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from babel.core import get_global
from babel.numbers import get_territory_currencies

from ekwscraper.authoring.product import ProductPage
from ekwscraper.reading import values
from ekwscraper.reading.catalogue.amounts import ShownAmount
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.values import currencies
from ekwscraper.reading.values.numbers import NUMERAL, decimal_point

NOTATIONS = ("en_US", "de_DE", "pl_PL", "de_CH", "en_IN", "fr_CH")
"""One locale for each common way of writing 12,345.67."""

_OF_NO_COUNTRY = ("co", "io", "me", "tv", "cc", "ai")
"""Countries' domains that sites everywhere use."""
_LIKELIEST = {"$": "USD", "руб": "RUB", "р": "RUB"}
_STATED_CURRENCY = re.compile(
    r"(?:(?i:(?<!base)(?<!base_)currency)[\w-]{0,8}(?:\W|quot|content|active){1,24}"
    r"|(?i:prices (?:\w+ ){0,2}in ))([A-Z]{3})\b"
)


def amounts_in(text: str, locales: tuple[str, ...] = NOTATIONS) -> set[Decimal]:
    """What the text's one number means in each of these locales."""
    numerals, found = NUMERAL.findall(text), set()
    for locale in locales if len(numerals) == 1 else ():
        with suppress(Refusal):
            found.add(Decimal(values.decimal(numerals[0], locale)))
    return found


def find_locale(page: ProductPage, numbers: list[tuple[str, object]]) -> str:
    """The page's own language, unless these numbers, each with its value, are written otherwise."""
    declared = []
    og_locale = page.meta("og:locale")
    for name in page.language, og_locale and og_locale[1]:
        with suppress(ValueError):
            declared.append(values.check_locale(name or ""))
    others = [(amount.numeral, amount.value) for amount in page.display.visible.amounts]

    def fit(locale: str) -> list[int]:
        return [
            sum(v in amounts_in(t, (locale,)) for t, v in some) for some in (numbers, others[:50])
        ]

    best = max([*declared, *NOTATIONS], key=fit)
    return next((locale for locale in declared if fit(locale)[0] == fit(best)[0]), best)


def may_be_a_fraction(page: ProductPage, price: Decimal) -> bool:
    """Whether the page's £1.234, which was taken for thousands, may have three decimals."""
    spellings = [re.fullmatch(r"\d{1,3}([.,])\d{3}", one) for one in page.spellings(price)]
    if price < 1000 or not (spellings and all(spellings) and spellings[0]):
        return False
    amount = next((one for one in page.display.amounts if one.value == price), None)
    return spellings[0][1] in _decimal_points(page, amount)


def _decimal_points(page: ProductPage, amount: ShownAmount | None) -> set[str]:
    """What may separate this amount's decimals, by the amounts like it or else by its currency."""

    def is_led(one: ShownAmount) -> bool:
        return not page.display.visible.text[one.start].isdecimal()

    named = amount and amount.sign and currencies.named_by(amount.sign, "en")
    currency = named or next(iter(page.stated_currencies), None)
    if currency and not currencies.decimals(currency):
        return set()
    if amount is None:  # It is only in the markup, which should write a point.
        return {"."}
    alike = (a for a in page.display.amounts if is_led(a) == is_led(amount) and not a.is_raised)
    if points := {one.numeral[-3:-2] for one in alike} & {".", ","}:
        return points
    if is_led(amount) and _is_english(page):
        return {"."}
    if currency:
        with suppress(ValueError):
            country = "DE" if currency == "EUR" else currency[:2]
            return {decimal_point(values.check_locale(f"und_{country}"))}
    return set()


def find_currency(page: ProductPage, shown: str, locale: str) -> tuple[str, str | None] | None:
    """The currency of a price that is shown so, and a note if it had to be assumed."""
    sign = NUMERAL.sub(" ", shown).strip()
    amounts = amounts_in(shown)
    # A converter may have changed the amount, and then the currency behind its $ too.
    is_overruled = page.stated_prices and amounts and amounts.isdisjoint(page.stated_prices)
    if is_overruled and sign == "$" and len(_named_in_source(page, sign, locale)) > 1:
        return None
    for code, basis in _currencies(page, sign, locale):
        with suppress(ValueError):
            code = values.check_currency(code or "")
            # With no sign, 12.500 was taken for thousands.
            is_misread = currencies.decimals(code) == 3 and re.fullmatch(r".*[.,]\d{3} ", shown)
            if currencies.stands_for(sign, code, locale) if sign else not is_misread:
                return code, basis and f"The currency, {code}, is assumed from {basis}. Check it."
    return None


def _currencies(
    page: ProductPage, sign: str, locale: str
) -> Iterator[tuple[str | None, str | None]]:
    """The surest first, each with its basis if it is only assumed."""
    yield from ((code, None) for code in page.stated_currencies)
    yield currencies.named_by(sign, "en") if sign else None, None
    named = _named_in_source(page, sign, locale)
    # A page with a currency switch names them all.
    bases: dict[str | None, str | None] = dict.fromkeys(named if len(named) == 1 else ())
    domain = page.host.rpartition(".")[2]
    if len(domain) == 2 and (domain not in _OF_NO_COUNTRY or page.host.endswith(f".com.{domain}")):
        code = _currency_of(f"und_{domain.upper().replace('UK', 'GB')}")
        if code and (not sign or currencies.stands_for(sign, code, locale)):
            bases.setdefault(code, "the site's domain")
    # A tracker's script may say USD on any site.
    if "USD" in bases and len(bases) > 1:
        return
    yield from bases.items()
    if sign or not _is_english(page):
        yield _currency_of(page.language.replace("-", "_")), "the page's language"
    # In Spanish or Chinese, $ is more often another dollar or a peso.
    if sign != "$" or _is_english(page):
        yield _LIKELIEST.get(sign.rstrip(".")), f"the sign {sign}"


def _named_in_source(page: ProductPage, sign: str, locale: str) -> list[str]:
    named = set(_STATED_CURRENCY.findall(page.document.page.text)) & currencies.codes()
    return [code for code in named if not sign or currencies.stands_for(sign, code, locale)]


def _is_english(page: ProductPage) -> bool:
    return page.language.lower()[:2] in ("en", "")


def _currency_of(locale: str) -> str | None:
    """That of the locale's country, or of the country where most people speak its language."""
    likely = get_global("likely_subtags").get(locale.lower(), locale)
    country = likely.rpartition("_")[2].upper() if "_" in likely else ""
    return next(iter(get_territory_currencies(country, date.max)), None)
