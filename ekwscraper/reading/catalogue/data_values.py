"""How the values of JSON, XML and tables differ from text that a visitor reads."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, time
from decimal import ROUND_HALF_UP, Decimal

from lxml import etree

from ekwscraper.messages import N_, Message
from ekwscraper.reading import values
from ekwscraper.reading.catalogue.data import ExactNumber, held
from ekwscraper.reading.catalogue.fields import NUMBERS, FieldSpec, Value, plain
from ekwscraper.reading.catalogue.markup import unescaped
from ekwscraper.reading.catalogue.nodes import Match
from ekwscraper.reading.catalogue.stock_words import IN_MARKUP, says_in_stock
from ekwscraper.reading.refusals import changed, foreign, implausible, quoted, unmatched
from ekwscraper.reading.values import currencies
from ekwscraper.reading.values.numbers import NUMERAL

Neighbour = Callable[[str], Match | None]
"""Gives the value at another place of the same row."""

# One or two digits after the last mark are cents in every locale, and a space only ever groups.
_PLAIN_NUMBER = re.compile(
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<group>[ .,'’])\d{3}(?:(?P=group)\d{3})*)"
    r"(?!(?P=group))[.,](?P<cents>\d\d?|\d{4,})|(?P<spaced>\d{1,3}(?: \d{3})+)"
)
_FORMULA_ERROR = re.compile(r"#(?:N/[AD]!?|[A-Z/]+0?[!?])")
_FORMATTED_BARCODE = re.compile(r"(?P<whole>\d{8,14})\.0|\d\d?([ .,\xa0])\d{3}(?:\2\d{3}){3}")
_NO_SALE = re.compile(r"[-–—]|\D*0[0.,]*\D*")
_SHORTENED_CODE = re.compile(r"\d[.,]\d+E\+\d\d")
_COUNT = re.compile(
    r"(?:>=? ?|≥ ?|ponad |powyżej |over )?(-?\d[\d ]*(?:[.,]\d+)?) ?(?:\+|szt\.?|pcs)?"
)
_MOST_ROUNDING = Decimal("0.05")
_YES = dict.fromkeys(("true", "yes", "y", "tak", "t", "prawda", "ja", "wahr", "jest"), True)
_NO = dict.fromkeys(("false", "no", "n", "nie", "fałsz", "nein", "falsch", "brak"), False)
_STATES = {state.casefold(): is_in for state, is_in in IN_MARKUP.items()}
_LATER = dict.fromkeys(
    ("preorder", "backorder", "onbackorder", "availablefororder", "nazamówienie", "przedsprzedaż"),
    False,
)
_FLAGS = _YES | _NO | _STATES | _LATER


def written(match: Match, spec: Value, point: str) -> Match:
    """The value as the field's locale writes it, given its decimal point. Raises Refusal."""
    if match.value is None or (spec.kind in NUMBERS and _has_children(match)):
        raise changed("not_a_value", Message("It holds several values. Select one of them."))
    if spec.kind == "text" and plain(match.text) not in spec.wordings:
        return Match(match.node, _as_typed(match.value), match.shown)
    if spec.kind not in NUMBERS or spec.pattern or spec.process:
        return match
    if plain(text := match.text) in spec.wordings:
        return match
    number = text if isinstance(match.value, ExactNumber) else NUMERAL.sub(_with_a_point, text)
    is_settled = isinstance(match.value, ExactNumber) or number != text or _is_plain(text)
    return Match(match.node, number.replace(".", point), match.shown) if is_settled else match


def _as_typed(text: str) -> str:
    """Without what templates and spreadsheets do to a text on its way into a feed."""
    if _SHORTENED_CODE.fullmatch(text):
        template = N_("A spreadsheet has shortened {text}. Save the column as text.")
        raise implausible("shortened_code", Message(template, text=quoted(text)))
    if _FORMULA_ERROR.fullmatch(text):
        raise implausible("placeholder", Message("{text} is a formula's error.", text=quoted(text)))
    if barcode := _FORMATTED_BARCODE.fullmatch(text):
        return barcode["whole"] or re.sub(r"\D", "", text)
    return text if "</" in text else unescaped(text)


def _is_plain(text: str) -> bool:
    return any(map(_PLAIN_NUMBER.fullmatch, NUMERAL.findall(text)))


def _with_a_point(numeral: re.Match[str]) -> str:
    if not (found := _PLAIN_NUMBER.fullmatch(numeral[0])):
        return numeral[0]
    whole = re.sub(r"\D", "", found["whole"] or found["spaced"])
    return f"{whole}.{found['cents']}" if found["cents"] else whole


def _has_children(match: Match) -> bool:
    return etree.iselement(element := held(match.node)) and len(element) > 0


def boolean(text: str) -> bool:
    """Yes or no, a statement on stock, or a count, which is true above zero. Raises Refusal."""
    if count := _COUNT.fullmatch(word := plain(text)):
        return Decimal(count[1].replace(" ", "").replace(",", ".")) > 0 or word.startswith(">")
    said = _FLAGS.get(re.sub(r"^https?://schema\.org/|[ _-]", "", word))
    if said is None and (said := says_in_stock(text)) is None:
        template = N_("{text} says neither yes nor no. Add it to the field's values.")
        raise implausible("vocabulary", Message(template, text=quoted(text)))
    return said


def sale_price(spec: FieldSpec, beside: Neighbour, moment: datetime, locale: str) -> Match | None:
    """The price of a sale that is on at that moment. Raises Refusal."""
    sale = beside(spec.sale) if spec.sale else None
    if sale is None or _NO_SALE.fullmatch(sale.text):
        return None
    places = spec.sale_dates, spec.sale_start, spec.sale_end
    dates, start, end = (beside(place) if place else None for place in places)
    today = moment.date().isoformat()
    first, last = (_day(one.text, locale) if one else None for one in (start, end))
    is_on = (first or today) <= today <= (last or today)
    return sale if is_on and (dates is None or _is_during(dates.text, moment)) else None


def _day(text: str, locale: str) -> str | None:
    """None for a dash, for "while stocks last", and for MySQL's 0000-00-00. Raises Refusal."""
    if not re.search("[1-9]", text):
        return None
    day = re.sub(r"[ T]\d\d?:\d\d.*", "", text)
    return values.date(day, values.MACHINE if re.match(r"\d{4}-", day) else locale)


def amount(price: Match, spec: FieldSpec, beside: Neighbour, code: str) -> Match:
    """The price in whole units of the currency with that code. Raises Refusal."""
    if spec.currency_in:
        named = _required(beside, spec.currency_in).text
        if not currencies.stands_for(named, code, "en") and named.upper() != code:
            message = Message("The price is in {text}, not {code}.", text=quoted(named), code=code)
            raise foreign("currency", message)
    if plain(price.text) in spec.wordings:
        return price
    if spec.minor_units is not None:
        places = spec.minor_units
        digits = str(places) if isinstance(places, int) else _required(beside, places).text
        if not (re.fullmatch(r"-?\d{1,18}", price.text) and re.fullmatch(r"\d", digits)):
            template = N_("{text} is no whole number with {digits} decimals.")
            message = Message(template, text=quoted(price.text), digits=quoted(digits))
            raise implausible("minor_units", message)
        return _exact(price, Decimal(price.text).scaleb(-int(digits)))
    if spec.round and re.fullmatch(r"\d{1,18}\.\d+", price.text) and _is_machine_written(price):
        cent = Decimal(1).scaleb(-currencies.decimals(code))
        rounded = (exact := Decimal(price.text)).quantize(cent, ROUND_HALF_UP)
        if abs(rounded - exact) > exact * _MOST_ROUNDING:
            template = N_("Rounding {text} changes it by over 5%. Read such prices as a decimal.")
            raise implausible("rounding", Message(template, text=quoted(price.text)))
        return _exact(price, rounded)
    return price


def _is_machine_written(price: Match) -> bool:
    return isinstance(price.value, ExactNumber) or not price.shown


def _exact(price: Match, amount: Decimal) -> Match:
    return Match(price.node, ExactNumber(f"{amount.normalize():f}"), price.shown)


def _required(beside: Neighbour, place: str) -> Match:
    if (found := beside(place)) is None:
        raise unmatched(place)
    return found


def _is_during(interval: str, moment: datetime) -> bool:
    try:
        first, last = (part.strip() for part in interval.split("/"))
        start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
    except ValueError:
        template = N_("{text} is not two ISO 8601 times with a slash between them.")
        raise implausible("sale_dates", Message(template, text=quoted(interval))) from None
    end = datetime.combine(end, time.max) if len(last) <= len("2025-12-31") else end
    start, end = (one if one.tzinfo else one.replace(tzinfo=UTC) for one in (start, end))
    return start <= moment <= end
