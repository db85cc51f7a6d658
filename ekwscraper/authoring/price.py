"""Which amount on a product's page is its price.

Each candidate collects points from its witnesses. The best one needs enough of them, a clear lead
over the others, and no amount beside it that could be the price instead.
"""

from decimal import Decimal

from ekwscraper.authoring.price_box import PriceBox, is_named, is_not_chosen
from ekwscraper.authoring.product import ProductPage
from ekwscraper.reading.catalogue.amounts import ShownAmount, are_neighbours
from ekwscraper.reading.catalogue.display import NEAR
from ekwscraper.reading.catalogue.nodes import class_names
from ekwscraper.reading.catalogue.price_words import (
    SAYS_WITHHELD,
    WITHHELD,
    is_called_price,
    is_regular,
)
from ekwscraper.reading.values import currencies

_ENOUGH, _CLEAR_LEAD = 4, 2
_CLOSE, _FAR, _TO_BUTTON, _ELSEWHERE = 600, 6000, 400, 40
"""In characters: from the name to a price, and from a price to its button and to its repetition."""
_PLACE, _BUTTON, _REPEATED = "its place", "the button to buy", "a second place on the page"
_SCRIPTS, _DESCRIPTION = "the page's scripts", "the page's description"
_NAME, _SUM, _DOUBTS = "its label or class", "the amounts beside it", "doubts"


class NoPrice(Exception):
    """Raise when no amount is beyond doubt. It says why, as a clause."""


def find_price(page: ProductPage) -> tuple[Decimal, str]:
    """The price, and what confirms it. Raises NoPrice."""
    return _PriceJudge(page).decide()


class _PriceJudge:
    def __init__(self, page: ProductPage) -> None:
        self._page, self._display = page, page.display
        self._shown = [a for a in page.display.amounts if a.value and self._distance(a) <= _FAR]
        self._stated = {v: who for v, who in page.stated_prices.items() if not self._is_outdated(v)}
        self._offered = [amount for amount in self._shown if self._is_offered(amount)]
        """The amounts that could be the price, the nearest to the name first."""
        if self._offered:
            self._settle_tax(self._offered[0])

    def decide(self) -> tuple[Decimal, str]:
        values = [*(amount.value for amount in self._offered), *self._stated]
        witnesses = {value: self._witnesses(value) for value in values}
        points = {value: sum(found.values()) for value, found in witnesses.items()}
        if not points:
            raise NoPrice("the page shows none near the product's name")
        price = max(points, key=points.__getitem__)
        amount = next((one for one in self._offered if one.value == price), None)
        rivals = [value for value in points if points[value] > points[price] - _CLEAR_LEAD]
        if amount:
            rivals += self._box(amount).rivals(self._offered, self._stated)
        if amount and price in self._stated and not witnesses[price][_REPEATED]:
            rivals += self._box(amount).other_offers(self._offered, self._stated)
        for first in self._offered[:1]:
            if first is amount or self._holds_its_own(first, points[first.value], price):
                if self._box(first).is_a_range():
                    raise NoPrice("the page shows a range of prices")
                if not (amount and self._is_explained(first, amount)):
                    rivals.append(first.value)
        is_enough = price in self._stated or (amount and self._may_stand_alone(amount))
        if points[price] < _ENOUGH or not is_enough:
            raise NoPrice(f"nothing confirms that {price} is the price")
        if rival := next((value for value in rivals if value != price), None):
            raise NoPrice(f"both {price} and {rival} could be the price")
        return price, max(witnesses[price], key=witnesses[price].__getitem__)

    def _witnesses(self, value: Decimal) -> dict[str, int]:
        """What speaks for the value, with its points. Doubts have negative points."""
        found = {self._stated[value]: 4} if value in self._stated else {}
        own = [amount for amount in self._offered if amount.value == value]
        if not own:
            return found | {_PLACE: self._points_for_unshown(value)}
        amount, starts = own[0], [one.start for one in own]
        if not found:
            scripted = self._page.embedded_prices
            # A script that holds many prices may hold any.
            found[_SCRIPTS] = (value in scripted) * (2 if len(scripted) < 30 else 1)
            found[_DESCRIPTION] = 2 * (value in self._page.advertised_prices)
            found[_SUM] = 2 * (amount is self._offered[0] and self._box(amount).adds_up())
            found[_DOUBTS] = -min(map(self._doubts, own[:2]))
        reach = NEAR if value in self._stated else _CLOSE
        others = (self._distance(one) for one in self._offered if one.value != value)
        gaps = (button - one.end for one in own for button in self._display.buy_buttons)
        is_only = len(own) == len(self._offered) and self._display.can_be_bought
        return found | {
            _NAME: 2 * any(map(is_named, own)),
            _PLACE: 2 * (amount is self._offered[0] and self._distance(amount) <= reach),
            _BUTTON: is_only or any(-_ELSEWHERE < gap < _TO_BUTTON for gap in gaps),
            _REPEATED: max(starts) - min(starts) > _ELSEWHERE,
            "the former price beside it": self._box(amount).is_reduced(),
            "no other amount": min(others, default=_FAR) > NEAR,
        }

    def _points_for_unshown(self, value: Decimal) -> int:
        """For a stated price that is none of the amounts on offer."""
        if any(amount.value == value and is_not_chosen(amount) for amount in self._shown):
            return -2
        drawn = self._display.drawn_at(value)
        is_settled = any(amount.value in self._stated for amount in self._offered)
        if drawn is not None and drawn <= NEAR and not is_settled:
            return 3
        is_converted = any(map(self._is_converted, self._offered[:1]))
        # The reader compares markup with plain amounts only, so it would not object to these.
        shows_another = any(
            amount.kind in ("from", "unsure") and is_named(amount)
            for amount in self._shown
            if self._distance(amount) < _CLOSE
        )
        # Markup keeps a placeholder where the page keeps the price back.
        is_withheld = self._is_withheld(_CLOSE) or self._sold_out_at() is not None
        return -2 if is_converted or shows_another or is_withheld else 0

    def _doubts(self, amount: ShownAmount) -> int:
        """The points that an amount loses if only the page vouches for it."""
        box, scripted = self._box(amount), self._page.embedded_prices
        has_unknown_words = (
            box.is_labelled() or box.is_conditional() or is_regular(amount.before, ())
        )
        packs = {amount.value * count for count in range(1, 25)}
        scripts_give_another = 0 < len(scripted) < 5 and scripted.isdisjoint(packs | box.former)
        is_preceded = any(
            other.is_plain and 2 * other.value >= amount.value != other.value
            for other in self._shown[: self._shown.index(amount)]
            if len(other.before + other.after) < 15
            if other.value < amount.value or not are_neighbours(other, amount)
        )
        is_by_an_unsure = any(
            other.kind == "unsure" and other.value != amount.value for other in box.amounts
        )
        is_on_a_card = self._display.is_by_a_link(amount.node)
        # It takes more to overrule what is stated.
        slight = has_unknown_words * (2 if self._page.stated_prices else 1)
        slight += scripts_give_another + (is_preceded or is_by_an_unsure) + is_on_a_card
        return 2 * slight + 3 * (not amount.is_plain or self._is_withheld(self._distance(amount)))

    def _may_stand_alone(self, amount: ShownAmount) -> bool:
        """Whether the page's word is enough, with no markup, meta tag or card."""
        witnesses = self._witnesses(amount.value)
        is_prominent = amount is self._offered[0] or (witnesses[_BUTTON] and witnesses[_SCRIPTS])
        is_only = witnesses[_BUTTON] and all(one.value == amount.value for one in self._offered)
        if not ((self._page.heading or is_only) and amount.kind == "current" and is_prominent):
            return False
        # Its looks alone neither outweigh a doubt nor overrule what is stated.
        is_repeated = witnesses[_SCRIPTS] or witnesses[_DESCRIPTION] or witnesses[_SUM]
        box = self._box(amount)
        if (witnesses[_DOUBTS] and not is_repeated) or box.looks_former() or box.is_too_low():
            return False
        is_contradicted = self._stated and not self._is_converted(amount)
        if is_contradicted and (witnesses[_DOUBTS] or not witnesses[_NAME]):
            return False
        # Far from the name, it may be the price of what the shop suggests instead.
        if (sold_out_at := self._sold_out_at()) is not None:
            is_past = amount.start > sold_out_at + _ELSEWHERE
            return bool(witnesses[_PLACE]) and not (is_past and not self._display.can_be_bought)
        return bool(witnesses[_PLACE] or witnesses[_BUTTON] or witnesses[_REPEATED])

    def _sold_out_at(self) -> int | None:
        ends = (one.start + len(one.text) for one in self._display.stock if not one.is_in)
        return next(ends, None)

    def _is_converted(self, amount: ShownAmount) -> bool:
        """The shop may show a visitor from abroad another currency than it states."""
        sign, codes = amount.sign, self._page.stated_currencies
        return bool(sign and codes and not currencies.stands_for(sign, codes[0], "en"))

    def _holds_its_own(self, first: ShownAmount, points: int, price: Decimal) -> bool:
        """The amount that comes first could be the price, whatever is stated."""
        is_plain = self._display.is_after_name(first.start) and not self._box(first).is_labelled()
        return points >= (2 if is_plain else _ENOUGH) and 5 * first.value >= price

    def _is_explained(self, first: ShownAmount, price: ShownAmount) -> bool:
        """Whether it is enough that the price's box finds no rival in the first amount.

        A higher one needs a label. Without one, the markup may give the last of several tiers.
        """
        has_label = first.value <= price.value or any(map(str.isalpha, first.before))
        return has_label and are_neighbours(first, price) and not self._box(price).is_labelled()

    def _is_offered(self, amount: ShownAmount) -> bool:
        """It is stated or called a price, or else no part of a sentence, nor of every page."""
        is_undercut = amount.value not in self._stated and self._display.visible.undercut(amount)
        if amount.kind not in ("current", "from") or is_undercut or is_not_chosen(amount):
            return False
        text = " ".join(amount.node.text().split())
        is_alone = amount.before.endswith(":") or not self._box(amount).is_labelled()
        stands_out = is_alone and len(text) < 30 and text not in self._page.template
        is_apt = (stands_out or is_named(amount)) and not self._box(amount).may_be_a_count()
        return amount.value in self._stated or is_apt

    def _is_outdated(self, value: Decimal) -> bool:
        """Markup may still hold the price that stands struck through, or hold it in cents."""
        visible = self._display.visible
        first = next((a for a in self._shown if a.value == value and a.kind != "other"), None)
        if first is None:
            return any(a.value % 1 and a.value * 100 == value for a in visible.amounts)
        is_asked = any(a.value == value and a.kind != "former" for a in self._box(first).amounts)
        lower = visible.undercut(first)
        return not is_asked or bool(lower and self._box(first).is_cut_to(lower))

    def _settle_tax(self, first: ShownAmount) -> None:
        """Of one price with tax and without, the first stays on offer. Raises NoPrice."""
        if not (pair := self._box(first).net_and_gross()):
            return
        net, gross = pair
        witness = self._stated.get(net.value) or self._stated.get(gross.value)
        if first is net and net.value not in self._stated:
            raise NoPrice(f"the page shows {net.value} net and {gross.value} gross")
        dropped = gross if first is net else net
        self._stated.pop(dropped.value, None)
        self._stated |= {first.value: witness} if witness else {}
        self._shown = [amount for amount in self._shown if amount.value != dropped.value]
        self._offered = [amount for amount in self._offered if amount.value != dropped.value]

    def _is_withheld(self, distance: int) -> bool:
        """Whether a price's element so near the name holds a zero, or words such as "Call us"."""
        return any(
            SAYS_WITHHELD.search(text)
            or (WITHHELD.search(text) and is_called_price("", class_names(node)))
            for start, text, node in self._display.visible.runs
            if self._display.is_after_name(start) and self._display.distance(start) < distance
        )

    def _distance(self, amount: ShownAmount) -> int:
        return self._display.distance(amount.start)

    def _box(self, amount: ShownAmount) -> PriceBox:
        return PriceBox(self._page, amount, self._shown)
