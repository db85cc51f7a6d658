"""The field definitions that might read a known amount."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from ekwscraper.authoring.notation import NOTATIONS
from ekwscraper.authoring.product import PRICE_META, PRICE_PATHS, Clue, ProductPage, Spec, number_in
from ekwscraper.authoring.propose import by_position, candidates, fragile_selectors, pattern_around
from ekwscraper.reading.catalogue.amounts import ShownAmount
from ekwscraper.reading.catalogue.nodes import Node, holds, lineage, text_of
from ekwscraper.reading.catalogue.price_words import is_regular
from ekwscraper.reading.values.numbers import NUMERAL

_UNIT = re.compile(r"(?:/ ?|(?:per|za|pro) )([^\W\d]{1,12}[²³23]?)\b")
_LONGEST_BOX, _MOST_SELECTORS = 150, 25


def price_clue(page: ProductPage, name: str, value: Decimal, witness: str) -> Clue:
    same = [amount for amount in page.display.amounts if amount.value == value]
    same.sort(key=lambda amount: amount.kind != "current")
    shown = [amount for amount in same if amount.kind == same[0].kind]
    # A "list price" that equals the price today will not once the product is reduced.
    shown = [amount for amount in shown if not is_regular(amount.before, amount.names)] or shown
    signed = next((amount for amount in shown if amount.sign), next(iter(shown), None))
    text = f"{signed.numeral} {signed.sign or _unknown_sign(signed)}" if signed else ""
    return Clue(value, witness, lambda: _places(page, name, value, shown[:3]), text, is_money=True)


def _unknown_sign(amount: ShownAmount) -> str:
    """A few letters beside a bare number, as in 12,500 DT, name some currency."""
    beside = (text for text in (amount.after, amount.before) if not amount.tax)
    return next((text for text in beside if re.fullmatch(r"[A-Z][A-Za-z]{0,2}\.?", text)), "")


def _places(
    page: ProductPage, name: str, value: Decimal, shown: list[ShownAmount]
) -> Iterator[Spec]:
    """What a visitor sees is the better source. A meta tag or the markup is then its witness."""
    tag = page.meta(*PRICE_META)
    meta = tag[0] if tag and number_in(tag[1]) == value else None
    selectors = _selectors(page, name, shown)
    for css, amount in selectors:
        if meta:
            yield {"css": css, **price_options(amount), "same_as": f"page {meta}"}
        yield {"css": css, **price_options(amount)}
    yield from _stated_places(page, value)
    if meta:
        yield {"css": meta, "type": "money", "whole_page": True}
    fragile = [(css, amount) for amount in shown for css in fragile_selectors(amount.node)]
    selectors += [one for one in fragile if _is_single(page, one[0])][:_MOST_SELECTORS]
    selectors += [
        (by_position(node, page.body), amount)
        for amount in shown
        for node in (amount.node, _holder_of_digits(page, amount))
    ]
    for css, amount in selectors:
        if amount.kind in ("current", "from"):
            options, text = price_options(amount), text_of(amount.node)
            yield {"css": css, **options}
            yield {"css": f"{css}::text", **options}
            if numeral := next((n for n in NUMERAL.finditer(text) if n[0] == amount.numeral), None):
                yield {"css": css, **options, "pattern": pattern_around(numeral)}


def _stated_places(page: ProductPage, value: Decimal) -> Iterator[Spec]:
    """Markup should write 1299.00, but often writes as the page does."""
    places: list[Spec] = [
        {"schema": path}
        for path in (*PRICE_PATHS, "offers.lowPrice")
        if any(number_in(one.match.text) == value for one in page.marked_up(path))
    ]
    if value in page.stated_prices:
        places.append({"css": "[itemprop=price]::attr(content)", "whole_page": True})
    for notation in {}, *({"locale": locale} for locale in NOTATIONS):
        yield from (place | {"type": "money"} | notation for place in places)


def _selectors(
    page: ProductPage, name: str, shown: list[ShownAmount]
) -> list[tuple[str, ShownAmount]]:
    costs: dict[str, tuple[float, ShownAmount]] = {}
    for rank, amount in enumerate(shown):
        digits = _holder_of_digits(page, amount)
        # On another page the price may be reduced, and then stand elsewhere in its box.
        for level, node in [*enumerate(islice(lineage(amount.node), 3)), (4, digits)]:
            is_small = len(node.text(strip=True)) < _LONGEST_BOX
            for proposal, cost in candidates((node, ""), page.body, name) if is_small else ():
                if not proposal.row:
                    costs.setdefault(proposal.selector, (cost + 2 * rank + level, amount))
        for label, match in page.labelled:
            is_loose = match.node.mem_id == amount.node.mem_id and amount.numeral in match.text
            if is_loose or any(holds(part, amount.node) for part in match.parts):
                costs.setdefault(f"::labelled({label})", (3.5 + 2 * rank, amount))
    ranked = sorted(costs, key=lambda css: costs[css][0])
    return [(css, costs[css][1]) for css in ranked if _is_single(page, css)][:_MOST_SELECTORS]


def _holder_of_digits(page: ProductPage, amount: ShownAmount) -> Node:
    visible = page.display.visible
    return visible.holder(visible.text.index(amount.numeral[0], amount.start))


def _is_single(page: ProductPage, css: str) -> bool:
    """A class of every card's price is not worth a trial."""
    return "::" in css or len(page.body.css(css)) <= 6


def price_options(amount: ShownAmount) -> Spec:
    """A price that the page calls net, or gives per unit, is declared so."""
    options: Spec = {"type": "money"}
    if amount.kind == "former":
        return options | {"struck": True}
    if unit := _UNIT.match(amount.after):
        options["unit"] = unit[1]
    return options | {"tax": "net"} if amount.tax == "net" else options
