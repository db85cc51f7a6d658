"""Which of a feed's places are the record's fields, and how it writes its prices."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from ekwscraper.authoring.examples import IDENTIFIER
from ekwscraper.authoring.feeds.sample import FeedSample, as_text, is_the_parents
from ekwscraper.authoring.notation import amounts_in
from ekwscraper.authoring.product import Spec
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.data_values import boolean
from ekwscraper.reading.feeds import names, terms
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.values import currencies
from ekwscraper.reading.values.numbers import NUMERAL

EXTRAS = ("gtin", "mpn", "brand", "category", "url", "net_price")
"""Fields that are not worth a refused row."""

_NO_PRICE = re.compile(
    r"[-–—]|n/?a|brak|poa|(?:price )?on request|call"
    r"|(?:cena )?(?:na zapytanie|do (?:uzgodnienia|negocjacji))",
    re.IGNORECASE,
)
_SIGN = re.compile(r"[^\s\d.,-]+")
_MOST = 0.8


class FieldFinder:
    def __init__(self, sample: FeedSample, notes: list[str]) -> None:
        self.sample, self.places, self.notes = sample, sample.places, notes

    def by_name(self) -> dict[str, Spec]:
        fields: dict[str, Spec] = {}
        for name in ("sku", "title", "price", "unit", "in_stock", *EXTRAS[:-1]):
            places = names.named(name, self.places)
            if name == "sku":  # A column "Item" may hold the names or the codes.
                places += [p for p in names.named("title", self.places) if self._holds_codes(p)]
            places = [place for place in places if self._suits(name, place)]
            taken = [self.place_of(spec) for spec in fields.values()]
            places = [place for place in places if place not in taken]
            # A variant's name is often no more than its size, where its product's says more.
            is_whole = name == "title" and any(map(is_the_parents, places))
            places.sort(key=self._length if is_whole else is_the_parents, reverse=is_whole)
            # A sale may be stated for the net price only. The gross one is then a former price.
            if name == "price" and places and not self._sale(places[0]):
                places.sort(key=lambda place: names.is_sale(place) or not self._sale(place))
                # A discounted price in every row needs no other beside it.
                whole = [p for p in filter(names.is_sale, places) if self._is_always_filled(p)]
                places = places if self._sale(places[0]) else whole or places
            if places:
                fields[name] = self.spec(name, places[0])
        ids = [place for place in names.named("sku", self.places) if self.is_unique(place)]
        if ids and "sku" in fields and not self.is_unique(self.place_of(fields["sku"])):
            fields = {"id": self.spec("id", ids[0])} | fields
        return fields | self._other_prices(fields.get("price"))

    def by_example(self, name: str, example: str) -> Spec:
        places = self.sample.places_of(example)
        if not places and name == "price":  # It may be written in cents.
            cents = (f"{amount * 100:.0f}" for amount in amounts_in(example))
            if places := [place for text in cents for place in self.sample.places_of(text)]:
                return self.spec(name, places[0]) | {"minor_units": 2}
        if not places:
            raise UserError(
                f"None of the first {len(self.sample.rows):,} rows has {name} = {example!r}. "
                "Copy the value as the file writes it."
            )
        with suppress(KeyError):
            places = [p for p in names.named(name, self.places) if p in places] or places
        if len(places) > 1:
            self.notes.append(f"{name} is {places[0]}, but {places[1]} has that value too.")
        return self.spec(name, places[0])

    def spec(self, name: str, place: str) -> Spec:
        spec: Spec = {self.sample.locator: place}
        values = self.sample.values(place)
        if name == "price" or (names.prices([name]) and self._suits("price", place)):
            spec |= self._money(place, name == "price")
        elif name == "in_stock":
            spec["type"] = "boolean"
            if {text for text in map(as_text, values) if text.startswith("-")} == {"-1"}:
                spec["values"] = {"-1": None}
                self.notes.append(f"{place} has -1, which may mean no limit. It is read as null.")
        elif name == "url":
            spec["type"] = "url"
        elif not IDENTIFIER.search(name) and all(type(value) in (int, float) for value in values):
            spec |= {} if name == "title" else {"type": "decimal"}
        is_patchy = len(values) < len(self.sample.rows) and name != "title"
        return spec | ({"optional": True} if is_patchy or name in EXTRAS else {})

    def place_of(self, spec: Spec) -> str:
        return str(spec[self.sample.locator])

    def is_unique(self, place: str) -> bool:
        return len({*map(as_text, self.sample.values(place))}) == len(self.sample.rows)

    def notation(self, fields: Mapping[str, Spec], given: Mapping[str, str]) -> Spec:
        """The locale and the currency. Raises UserError if the feed leaves the currency open."""
        money = [spec for spec in fields.values() if spec.get("type") == "money"]
        texts = [
            v for s in money for v in self.sample.values(self.place_of(s)) if isinstance(v, str)
        ]
        is_polish = names.is_polish(self.places)
        locale = given.get("locale") or _locale(texts, is_polish)
        if not money:
            return {"locale": locale}
        currency = given.get("currency") or self._currency(money[0], texts, locale)
        if not currency and is_polish:
            self.notes.append("The feed names no currency. PLN is assumed, since it is in Polish.")
        elif not currency:
            raise UserError("The feed does not name its currency. Add it, as in --currency EUR.")
        is_dated = money[0].keys() & {"sale_start", "sale_end"}
        if is_dated and locale == "en_US" and currency != "USD" and "locale" not in given:
            locale = "en_GB"  # It writes numbers alike, but the day before the month.
        return {"locale": locale, "currency": currency or "PLN"}

    def _currency(self, price: Spec, texts: list[str], locale: str) -> str | None:
        """By the rows' own word, else by a sign in the prices, in their header or over it."""
        stated = self.sample.values(price["currency_in"]) if "currency_in" in price else []
        signs = [
            *(sign for sign, _ in Counter(map(str, stated)).most_common(1)),
            *(sign for sign, _ in Counter(_SIGN.findall(" ".join(texts))).most_common(1)),
            *self._terms(self.place_of(price)).signs,
        ]
        for sign in signs:
            code = sign.upper() if sign.upper() in currencies.codes() else None
            if code := code or currencies.named_by(sign, locale) or currencies.named_by(sign, "pl"):
                self.notes += [f"$ is taken for {code}."] * (sign == "$")
                return code
        return None

    def _terms(self, place: str) -> terms.Terms:
        return terms.of_header(place).over(terms.of_title(*self.sample.above))

    def _length(self, place: str) -> int:
        is_a_title = not re.search("description$|opis", names.words_of(place))
        return is_a_title * sum(len(as_text(value)) for value in self.sample.values(place))

    def _is_always_filled(self, place: str) -> bool:
        texts = map(as_text, self.sample.values(place))
        return sum(bool(re.search("[1-9]", text)) for text in texts) == len(self.sample.rows)

    def _holds_codes(self, place: str) -> bool:
        return all(re.fullmatch(r"\S*\d\S*", as_text(value)) for value in self.sample.values(place))

    def _suits(self, name: str, place: str) -> bool:
        texts = [as_text(value) for value in self.sample.values(place)]
        if name == "price":
            texts = [text for text in texts if not _NO_PRICE.fullmatch(text)]
            fit = [text for text in texts if len(NUMERAL.findall(text)) == 1 and len(text) < 30]
        elif name == "in_stock":
            fit = [text for text in texts if _is_boolean(text)]
            if unknown := min({*texts} - {*fit}, default="")[:40]:
                self.notes.append(f"{place} has {unknown!r}. Say what that means, in `values`.")
        else:
            fit = [text for text in texts if name != "url" or text.startswith(("http", "/"))]
        return bool(fit) and len(fit) >= _MOST * len(texts) - (name == "price")

    def _money(self, place: str, is_the_price: bool) -> Spec:
        spec: Spec = {"type": "money"}
        values = self.sample.values(place)
        said = self._terms(place) if is_the_price else terms.of_header(place)
        spec |= {name: text for name, text in (("tax", said.tax), ("unit", said.unit)) if text}
        if is_the_price and (empty := len(self.sample.rows) - len(values)):
            self.notes.append(f"{place} is empty in {empty} of the first rows. They get no price.")
        if re.search("cents|grosz|minor", names.words_of(place)):
            spec["minor_units"] = 2
        elif any(isinstance(v, float) and abs(v - round(v, 2)) > 1e-9 for v in values):
            spec["round"] = True
            self.notes.append(f"{place} has more decimals than money does, and is rounded.")
        elif self.sample.locator == "json" and all(type(value) is int for value in values):
            self.notes.append(f"{place} is always whole. If it is in cents, add minor_units: 2.")
        if unpriced := {v: None for v in values if isinstance(v, str) and _NO_PRICE.fullmatch(v)}:
            spec["values"] = unpriced
        own = [p for p in self.places if p.startswith(place) and "currency" in names.words_of(p)]
        if named := [
            p for p in own or names.named("currency", self.places) if self.sample.values(p)
        ]:
            spec["currency_in"] = named[0]
        return spec | (self._sale(place) if is_the_price else {})

    def _sale(self, place: str) -> Spec:
        if place == "g:price":  # Any day may bring a sale.
            return {"sale": "g:sale_price", "sale_dates": "g:sale_price_effective_date"}
        sales = [p for p in names.prices(self.places) if names.is_sale(p) and p != place]
        if not (alike := [p for p in sales if names.tax_of(p) in (names.tax_of(place), None)]):
            return {}
        options = ("sale_dates", "sale_start", "sale_end")
        dates = {name: found[0] for name in options if (found := names.named(name, self.places))}
        return {"sale": alike[0]} | dates

    def _other_prices(self, price: Spec | None) -> dict[str, Spec]:
        if not price:
            return {}
        taken = (self.place_of(price), price.get("sale"))
        others = [
            p for p in names.prices(self.places) if p not in taken and self._suits("price", p)
        ]
        is_pair = price.get("tax") == "gross" and "sale" not in price
        nets = (place for place in others if is_pair and names.tax_of(place) == "net")
        net = next((place for place in nets if names.are_twins(self.place_of(price), place)), None)
        if rest := [place for place in others if place != net]:
            self.notes.append(
                f"price is {taken[0]}. If you pay {' or '.join(rest[:3])}, name that instead."
            )
        return {"net_price": self.spec("net_price", net)} if net else {}


def _locale(prices: list[str], is_polish: bool) -> str:
    """Raises UserError if it would decide whether 1,125 is about one or over a thousand."""
    # Three digits are decimals only after 0, or after more digits than a group has.
    decimals = r"([.,])(?:\d\d?|\d{4,})(?![\d.,])|(?:\b0|\d{4})([.,])\d{3}(?![\d.,])"
    points = Counter(a or b for text in prices for a, b in re.findall(decimals, text))
    unsettled = [text for text in prices if re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text)]
    if len(unsettled) > points.total():
        raise UserError(
            f"The price {unsettled[0]} may have three decimals, or be thousands. Say how the list "
            "writes numbers, as in --locale pl_PL or --locale en_US."
        )
    if any(re.search(r"\d\.\d{3},\d", text) for text in prices):
        return "de_DE"
    return "pl_PL" if points[","] > points["."] or (is_polish and not points) else "en_US"


def _is_boolean(text: str) -> bool:
    try:
        boolean(text)
    except Refusal:
        return False
    return True
