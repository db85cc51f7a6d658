"""The fields of a first definition, learned from products' pages.

Each field is tried with the real reader on every page, so what is written down gives the values.
"""

import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from urllib.parse import unquote

from ekwscraper.authoring.examples import IDENTIFIER, example_clue
from ekwscraper.authoring.fitting import Fit, Fitter, Unread
from ekwscraper.authoring.leftovers import account_for_leftovers
from ekwscraper.authoring.notation import find_currency, find_locale, may_be_a_fraction
from ekwscraper.authoring.price import NoPrice, find_price
from ekwscraper.authoring.price_places import price_clue
from ekwscraper.authoring.product import Clue, ProductPage, share_template
from ekwscraper.authoring.propose import POSITION, own_name
from ekwscraper.authoring.recognise import (
    Recogniser,
    breadcrumbs,
    further_fields,
    recognisers,
)
from ekwscraper.authoring.scaffold import Scaffold
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.nodes import lineage
from ekwscraper.reading.catalogue.selector import select

Clues = dict[ProductPage, Clue]

_USUAL = ("sku", "title", "price", "in_stock")
_EXTRA = ("gtin", "mpn", "brand", "author")
_URL_CODES = (
    r"[?&](?:id|pid|id_product|products?_id)=([\w-]+)",
    r"/([^/?]+?)(?:\.\w{3,4}|/index\.html?)?/?(?:\?|$)",
)


class FieldLearner:
    def __init__(
        self, pages: list[ProductPage], examples: Mapping[str, str], given: Mapping[str, str]
    ) -> None:
        """`given` may settle key, locale and currency."""
        self._pages, self._examples, self._given = pages, examples, given
        self._made = Scaffold()
        self._fitter = Fitter(pages, self._made.settings)
        self._fits: dict[str, Fit] = {}

    def learn(self) -> Scaffold:
        """Raises UserError."""
        share_template(self._pages)
        shown = self._example_clues()
        prices, doubt = self._prices()
        self._settle_notation([*shown.values(), prices])
        for name in dict.fromkeys([*_USUAL, *self._examples, *_EXTRA]):
            if name in shown and self._from_example(name, shown[name], prices):
                continue
            if name == "price" and name not in shown:
                self._price(prices, doubt)
            elif name != "price" and name in (*_USUAL, *_EXTRA):
                self._recognise(name, recognisers(name))
        taken = [value for fit in self._fits.values() for value in fit.read]
        further = further_fields(self._pages, taken) | {"categories": breadcrumbs}
        for name, recogniser in further.items() if len(self._pages) > 1 else ():
            if name not in (*self._fits, *_USUAL, "currency"):
                self._recognise(name, [recogniser])
        if not self._fits:
            advice = 'Name values that it shows, as in --example title="Cordless drill".'
            raise UserError(" ".join(["The page shows no product.", *self._made.notes, advice]))
        self._choose_key()
        self._choose_region()
        self._made.page |= account_for_leftovers(self._made.definition, self._pages)
        if "guard" in self._made.page:
            self._note("The text beside the price varies too much to be checked for a change.")
        elif self._made.page.keys() & {"ignore", "ignore_text"}:
            self._note("Check that the text under ignore does not change what the price means.")
        return self._made

    def _note(self, text: str) -> None:
        self._made.notes.append(text)

    def _example_clues(self) -> dict[str, Clues]:
        """The examples are from one page: the one that shows the most of them."""
        best: dict[str, Clues] = {}
        for page in self._pages:
            clues = {n: self._example_clue(page, n, text) for n, text in self._examples.items()}
            found = {name: {page: clue} for name, clue in clues.items() if clue}
            best = found if len(found) > len(best) else best
            if len(best) == len(self._examples):
                return best
        name = next(name for name in self._examples if name not in best)
        raise UserError(
            f"No robust selector gives {name} = {self._examples[name]!r}: no page has it with "
            "the other examples. Copy the value as the page shows it. If scripts draw it, save "
            "the page after it has loaded."
        )

    def _example_clue(self, page: ProductPage, name: str, text: str) -> Clue | None:
        if name == "in_stock":  # It is true or false, however the page or the example words it.
            found = (recognise(page) for recognise in recognisers(name))
            return next(filter(None, found), None) or Clue(text, "", list)
        clue = example_clue(page, name, " ".join(text.split()))
        amount = clue.value if clue and clue.is_money else None
        if isinstance(amount, Decimal) and (doubt := self._doubt_of_scale(page, amount)):
            raise UserError(f"Your example of {name} is ambiguous: {doubt}")
        return clue

    def _prices(self) -> tuple[Clues, str]:
        clues, doubts = {}, Counter[str]()
        for page in self._pages:
            try:
                price, witness = find_price(page)
            except NoPrice as doubt:
                doubts[f"{doubt}. If it has one, add --example price=AMOUNT."] += 1
                continue
            if doubt_of_scale := self._doubt_of_scale(page, price):
                doubts[doubt_of_scale] += 1
            else:
                clues[page] = price_clue(page, "price", price, witness)
        return clues, max(doubts, key=doubts.__getitem__, default="")

    def _doubt_of_scale(self, page: ProductPage, amount: Decimal) -> str | None:
        if "locale" in self._given or not may_be_a_fraction(page, amount):
            return None
        return f"{page.spellings(amount)[0]} may have three decimals. If it has not, add --locale."

    def _settle_notation(self, fields: list[Clues]) -> None:
        numbers = [(p, c) for f in fields for p, c in f.items() if isinstance(c.value, Decimal)]
        settings = self._made.settings
        if not numbers and not self._given.keys() & {"locale", "currency"}:
            return
        written = [(clue.text, clue.value) for _, clue in numbers]
        page = numbers[0][0] if numbers else self._pages[0]
        locale = settings["locale"] = self._given.get("locale") or find_locale(page, written)
        if "currency" in self._given:
            settings["currency"] = self._given["currency"]
            return
        for page, clue in numbers:
            is_money = clue.is_money
            if is_money and (found := find_currency(page, clue.text, locale)):
                settings["currency"], note = found
                self._made.notes += filter(None, [note])
                return

    def _from_example(self, name: str, clues: Clues, prices: Clues) -> bool:
        if name == "in_stock":
            return False
        ((page, clue),) = clues.items()
        # Where the example is what was recognised anyway, the other pages' values count too.
        known = [prices] if name == "price" else []
        known += [self._clues(one) for one in recognisers(name)] if name in ("sku", "title") else []
        agreeing = next((k for k in known if page in k and k[page].value == clue.value), {})
        fit = self._fitter.fit(clues | agreeing) or self._fitter.fit(clues)
        if fit and name == "price" and fit.spec.get("struck"):
            self._note(f"price is left out: the page shows {clue.value} as a former price.")
            return False
        if fit:
            self._keep(name, fit, clue.witness)
        elif isinstance(clue.value, Decimal) and "currency" not in self._made.settings:
            self._note(f"{name} is left out: the page leaves its currency open. Add --currency.")
        else:
            self._note(f"Your example of {name} is not used: no robust selector gives it.")
        return fit is not None

    def _price(self, clues: Clues, doubt: str) -> None:
        if not clues:
            self._note(f"price is left out: {doubt}")
        elif "currency" not in self._made.settings:
            self._note("price is left out: the page leaves its currency open. Add --currency.")
        elif fit := self._fitter.fit(clues):
            self._keep("price", fit, _commonest_witness(clues))
            if POSITION in fit.spec.get("css", ""):
                self._note("Only its position finds the price. Try it on a reduced product too.")
            if "pattern" in fit.spec:
                self._note("Check that the words in the price's pattern do not qualify it.")
        else:
            self._note("price is left out: no robust selector gives it on these pages.")

    def _clues(self, recognise: Recogniser) -> Clues:
        return {page: clue for page in self._pages if (clue := recognise(page))}

    def _recognise(self, name: str, ways: list[Recogniser]) -> None:
        best: tuple[Fit, Clues] | None = None
        why = "nothing on the page is it beyond doubt"
        for clues in filter(None, map(self._clues, ways)):
            values = [str(clue.value) for clue in clues.values()]
            if (
                name not in ("in_stock", "brand", "author")
                and len(values) > 2
                and len(set(values)) == 1
            ):
                why = f"it is {values[0]!r} on every page"
                continue
            fit, why = self._fitter.fit(clues), f"{values[0][:60]!r} cannot be read safely"
            if fit and (best is None or len(fit.read) > len(best[0].read)):
                best = fit, clues
                if len(fit.read) == len(self._pages):
                    break
        if best is None:
            self._made.notes += [f"{name} is left out: {why}."] if name in _USUAL else []
        elif name in _USUAL or (
            Unread.REFUSED not in best[0].values.values()
            and all(best[0].values != fit.values for fit in self._fits.values())
        ):
            self._keep(name, best[0], _commonest_witness(best[1]))

    def _keep(self, name: str, fit: Fit, witness: str) -> None:
        """What some pages lack is optional. So is what nobody asked for, which others may lack."""
        is_lacking = Unread.ABSENT in fit.values.values()
        is_optional = is_lacking or name not in (*_USUAL, *self._examples, self._given.get("key"))
        self._fits[name], self._made.witnesses[name] = fit, witness
        self._made.fields[name] = fit.spec | ({"optional": True} if is_optional else {})
        if fit.elsewhere and not is_optional:
            self._made.elsewhere[name] = fit.elsewhere

    def _choose_key(self) -> None:
        fields = self._made.fields

        def is_unique(name: str) -> bool:
            read = [str(value) for value in self._fits[name].read]
            is_whole = Unread.ABSENT not in self._fits[name].values.values()
            return is_whole and len(set(read)) == len(read) and not fields[name].get("many")

        codes = sorted(
            filter(IDENTIFIER.search, fields), key=lambda name: name not in self._examples
        )
        key = self._given.get("key") or next(filter(is_unique, codes), None)
        if key is None and (pattern := _code_in_urls(self._pages)):
            key = "sku" if "sku" not in fields else "id"
            fields[key], self._made.witnesses[key] = {"url": pattern}, "its URL"
            self._made.notes = [n for n in self._made.notes if not n.startswith(f"{key} is left")]
        elif key is None:
            key = "title" if "title" in fields else next(iter(fields))
            self._note(f"The key is {key}, for want of a code. Is it unique?")
        elif key not in fields:
            raise UserError(f"--key {key} is not one of the fields: {', '.join(fields)}.")
        fields[key].pop("optional", None)
        self._made.settings = {"key": key} | self._made.settings

    def _choose_region(self) -> None:
        """An article or main element that holds every field, on every page."""
        first, fields = self._pages[0], self._made.fields.values()
        specs = [s for s in (*fields, *self._made.elsewhere.values()) if not s.get("whole_page")]
        for node in lineage(first.heading.node if first.heading else None):
            within = f"{node.tag}{own_name(node) or ''}"
            if node.tag in ("article", "main") and all(
                _holds(page, within, spec["css"])
                for page in self._pages
                for spec in specs
                if "css" in spec
            ):
                self._made.page["within"] = within
                for spec in (spec for spec in specs if "css" in spec):
                    spec["css"] = spec["css"].removeprefix(f"{own_name(node)} ")
                return


def _code_in_urls(pages: list[ProductPage]) -> str | None:
    """For pages that were fetched. A saved one may not say where it is from."""
    urls = [unquote(page.document.page.url) for page in pages if page.document.page.role]
    for pattern in _URL_CODES if len(urls) > 1 else ():
        codes = {found[1] for url in urls if (found := re.search(pattern, url))}
        if len(codes) == len(pages):
            return pattern
    return None


def _holds(page: ProductPage, within: str, css: str) -> bool:
    regions = select(within, page.body)
    return len(regions) == 1 and select(css, regions[0].node) == select(css, page.body)


def _commonest_witness(clues: Clues) -> str:
    return Counter(clue.witness for clue in clues.values()).most_common(1)[0][0]
