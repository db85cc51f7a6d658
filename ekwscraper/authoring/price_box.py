"""What the words and the other amounts around a price say about it."""

import re
from collections.abc import Container
from decimal import Decimal
from itertools import islice

from ekwscraper.authoring.product import ProductPage
from ekwscraper.reading.catalogue.amounts import ShownAmount, are_neighbours
from ekwscraper.reading.catalogue.buttons import BUY
from ekwscraper.reading.catalogue.furniture import without_praise
from ekwscraper.reading.catalogue.nodes import class_names, describe, lineage
from ekwscraper.reading.catalogue.price_words import (
    after_price,
    is_called_price,
    is_reduced,
    is_regular,
    without_labels,
)
from ekwscraper.reading.catalogue.stock_words import says_in_stock

_SAME_BOX, _SAME_LINES = 150, 40
"""In characters."""
_CHOICE_LEVELS = 10
_DEEPEST_CUT = Decimal("0.2")
"""An amount below this share of a price is a fee or an instalment, and no rival."""
_TAX_RATES = (5, 7, 8, 10, 12, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 27)
_CENT = Decimal("0.01")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%")
_TO = r"\s*(?:[-–—~]|to|do|bis|à)\s*"
_HARMLESS = re.compile(
    r"\b(?:each|negotiable|do negocjacji|online|internet\w*|web|de vent[ea]|sprzedaży|produktu"
    r"|solo|πώλησης)\b",
    re.IGNORECASE,
)


class PriceBox:
    def __init__(self, page: ProductPage, price: ShownAmount, shown: list[ShownAmount]) -> None:
        self._page, self._price, self._text = page, price, page.display.visible.text
        self.amounts = [other for other in shown if abs(other.start - price.start) <= _SAME_BOX]
        self.former = {other.value for other in self.amounts if other.kind == "former"}

    def is_reduced(self) -> bool:
        return any(value > self._price.value for value in self.former)

    def looks_former(self) -> bool:
        """It is called regular, and is struck elsewhere or has a discount."""
        price, shown = self._price, self._page.display.amounts
        if not is_regular(price.before, price.names) or self.is_reduced():
            return False
        if any(other.kind == "former" and other.value == price.value for other in shown):
            return True
        # As a class, "regular" is also what themes call a price that is not reduced.
        is_discounted = _PERCENTAGE.search(self._text, price.end, price.end + _SAME_LINES)
        return is_regular(price.before, ()) and bool(is_discounted)

    def is_too_low(self) -> bool:
        """So far below the amount before it, it is more likely the price of one of its pieces."""
        price = self._price
        return any(
            other.start < price.start and price.value < _DEEPEST_CUT * other.value
            for other in self.amounts
            if other.kind in ("current", "former") and are_neighbours(other, price)
        )

    def may_be_a_count(self) -> bool:
        """A bare whole number, where the prices have their signs."""
        is_bare = not self._price.sign and self._price.numeral.isdecimal()
        return is_bare and any(other.sign and other.is_plain for other in self.amounts)

    def adds_up(self) -> bool:
        """Whether it follows from a net amount, or from a former price and the saving on that."""
        price, savings = self._price, {one.value for one in self.amounts if one.kind == "other"}
        return any(
            self._is_cut(other, price) or other.value - price.value in savings
            if other.kind == "former"
            else other.is_net and not price.is_net and _differ_by_tax(other, price)
            for other in self.amounts
        )

    def is_cut_to(self, lower: ShownAmount) -> bool:
        return not is_qualified(lower) and self._is_cut(self._price, lower)

    def _is_cut(self, higher: ShownAmount, lower: ShownAmount) -> bool:
        """Whether a percentage beside them leads from one to the other."""
        start, end = min(higher.start, lower.start), max(higher.end, lower.end)
        percentages = _PERCENTAGE.findall(self._text[max(start - 15, 0) : end + 15])
        cut = 100 - 100 * lower.value / higher.value
        return any(abs(int(one) - cut) < 1 for one in percentages)

    def is_labelled(self, other: ShownAmount | None = None) -> bool:
        """Whether unknown words, which could make it anything, stand before it or this other."""
        amount, heading = other or self._price, self._page.heading
        is_known = amount.tax or is_called_price(amount.before, ()) or is_reduced(amount.before, ())
        is_the_name = heading and amount.before.strip(" -–") in heading.text
        is_stock = says_in_stock(amount.before) is not None
        return _says_something(amount.before) and not (is_known or is_the_name or is_stock)

    def is_conditional(self) -> bool:
        """Whether unknown words may restrict it, as in "Price for students"."""
        price, box = self._price, self._price.node.parent
        if is_called_price(price.before, ()):
            return not price.tax and _says_something(after_price(price.before))
        if is_qualified(price):
            return True
        # Words in the next element are mostly harmless, unless a higher price stands by.
        is_small = box and len(box.text(strip=True)) <= _SAME_LINES
        is_anothers = any(other.before == price.after for other in self.amounts)
        is_aside = price.tax or is_anothers or says_in_stock(price.after) is not None
        is_cheaper = any(other.value > price.value for other in self.amounts)
        return bool(is_cheaper and is_small and not is_aside and _says_something(price.after))

    def is_a_range(self) -> bool:
        price = self._price
        # One of its ends may have no sign, and is then no amount.
        line = self._text[max(price.start - 20, 0) : price.start + 1].rpartition("\n")[2]
        is_high = re.search(rf"(?<![\w-])[\d.,]+{_TO}\d$", line)
        return bool(is_high or re.fullmatch(r"[-–—~] ?\d[\d., ]*", price.after)) or any(
            re.fullmatch(_TO, self._text[low.end : high.start]) and low.value < high.value
            for other in self.amounts
            for low, high in ((price, other), (other, price))
            if other.kind != "former"
        )

    def net_and_gross(self) -> tuple[ShownAmount, ShownAmount] | None:
        """The price and its twin, if the box shows it with tax and without."""
        for other in self.amounts:
            net, gross = sorted((self._price, other), key=lambda amount: amount.value)
            is_pair = net.is_net and not gross.is_net and net.kind == gross.kind
            if is_pair and Decimal("1.02") < gross.value / net.value < Decimal("1.28"):
                return net, gross
        return None

    def rivals(self, offered: list[ShownAmount], stated: Container[Decimal]) -> list[Decimal]:
        """The amounts here that could be what the customer pays instead."""
        price, is_after_name = self._price, self._page.display.is_after_name

        def is_rival(other: ShownAmount) -> bool:
            if price.is_net and not other.is_net and other.value > price.value:
                return price.value not in stated
            is_the_plain_one = is_called_price(other.before, ()) and other in offered
            if is_the_plain_one and self.is_labelled():
                return True
            if price.before == other.before != "" and other in offered:  # a list of sellers
                return price.value not in stated
            is_alike = other.kind == "current" and other.has_sign_of(price)
            is_beside = is_after_name(other.start) == is_after_name(price.start)
            if not (is_alike and is_beside and are_neighbours(price, other)):
                return False
            if not (price.is_plain and other.is_plain):
                # A box may be what is sold, and not the square metre.
                return not price.is_plain and other.after != price.after
            if other.value > price.value:
                return self._could_be_part_of(other, stated)
            is_in_play = other in offered or other is self._page.display.visible.undercut(price)
            return is_in_play and self._could_be_replaced_by(other, stated)

        return [other.value for other in self.amounts if is_rival(other)]

    def other_offers(self, offered: list[ShownAmount], stated: Container[Decimal]) -> list[Decimal]:
        """The stated prices beside it, other than those for a quantity."""
        beside = (other for other in self.amounts if other in offered and other.value in stated)
        return [other.value for other in beside if not re.search(r"\d", other.before)]

    def _could_be_part_of(self, higher: ShownAmount, stated: Container[Decimal]) -> bool:
        """The price might be the higher amount without tax, an instalment or the saving on it."""
        price = self._price
        if (
            higher.value in self.former
            or "%" in self._text[max(price.start - _SAME_LINES, 0) : price.end + _SAME_LINES]
        ):
            return price.value + higher.value in self.former and price.value not in stated
        if _differ_by_tax(price, higher):
            has_words = higher.before or higher.after or price.after
            return higher.value not in stated and bool(has_words or price.value not in stated)
        if price.value in stated or price.value in self._page.embedded_prices:
            return False
        looks_former = higher.start > price.start and higher.value <= 2 * (price.value + _CENT)
        return not is_qualified(higher) and (self.is_labelled() or not looks_former)

    def _could_be_replaced_by(self, lower: ShownAmount, stated: Container[Decimal]) -> bool:
        """The price might be a former one, which only a style sheet strikes."""
        price = self._price
        is_saving = any(other.value == price.value + lower.value for other in self.amounts)
        if is_saving or lower.value < _DEEPEST_CUT * price.value or lower.is_net > price.is_net:
            return False
        # Such as "2 for 5 €", "100 g = 2 €" or "(4 € le litre)".
        if is_qualified(lower) or re.search(r"\d(?! ?%|\d)|\($", lower.before):
            return False
        if price.value not in stated:
            return True
        is_aside = self.is_labelled(lower) and not is_called_price("", lower.names[:2])
        # A former price stands next to the new one. Further down are tiers and other offers.
        is_far = any(
            other.kind == "current" and price.start < other.start < lower.start
            for other in self.amounts
        )
        # 20% off looks like 25% of tax, and so may a cut to a round amount.
        is_odd = lower.value * 100 % 5 in (1, 2, 3) and lower.value > price.value * Decimal("0.802")
        is_net = is_odd and _differ_by_tax(lower, price)
        return not (is_aside or is_far or is_net or self.is_reduced())


def _differ_by_tax(net: ShownAmount, gross: ShownAmount) -> bool:
    return any(abs(net.value * (100 + rate) / 100 - gross.value) <= _CENT for rate in _TAX_RATES)


def is_not_chosen(amount: ShownAmount) -> bool:
    """Whether it belongs to a size or a colour that the page does not show."""
    for node in islice(lineage(amount.node), _CHOICE_LEVELS):
        if node.tag == "label" and node.css_first("input[type=radio]:not([checked])"):
            return bool(node.parent and node.parent.css_first("input[type=radio][checked]"))
        if node.tag == "li" and "swatch" in describe(node):
            return not re.search("(?i)(?<!un)select|active", describe(node))
    return False


def is_named(amount: ShownAmount) -> bool:
    """Whether its label or a class calls it a price."""
    boxes = (n for n in islice(lineage(amount.node), 4) if len(n.text(strip=True)) <= _SAME_BOX)
    names = [name for box in boxes for name in class_names(box)]
    return is_called_price(amount.before, names) or is_reduced(amount.before, amount.names)


def is_qualified(amount: ShownAmount) -> bool:
    """Whether unknown words follow it in its own element, such as "le litre"."""
    holder = amount.node.parent if amount.node.tag in ("b", "strong") else amount.node
    words = re.match(r",? ?[^\W\d][^(+&]*", amount.after)
    if not (words and holder) or amount.tax:
        return False
    return words[0].strip() in " ".join(holder.text().split()) and _says_something(words[0])


def _says_something(text: str) -> bool:
    """More than three bytes, so that two Chinese signs count as a word does."""
    rest = _HARMLESS.sub("", without_labels(without_praise(BUY.sub("", text))))
    return len(re.sub(r"[\W\d]", "", rest).encode()) > 3
