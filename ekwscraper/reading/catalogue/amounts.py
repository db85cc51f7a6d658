"""An amount of money on a page, and how it stands to the amounts beside it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Literal

from ekwscraper.reading.catalogue import price_words
from ekwscraper.reading.catalogue.nodes import Node, lineage, text_of
from ekwscraper.reading.values import currencies

_TOUCHING, _NEAR_CHARACTERS, NEAR_LEVELS = 2, 80, 4
_PIECE = r"ea|each|unit\w*|pc|pi[eè]ce|pezzo|item|szt\w*|st|stk|stück|stuk|ks|kus|шт"
_PER = re.compile(rf"(?:/|(?:per|za|pro) )(?! ?(?:{_PIECE})\b)", re.IGNORECASE)
_MEASURE = re.compile(r"(?:/ ?|(?:per|za|pro) )(?:(?:c?m[b²³23]?|k?g|l|ft|lb)\b|sq|met|lit)", re.I)


@dataclass(eq=False)
class ShownAmount:
    numeral: str
    sign: str
    """Empty where a style sheet draws it."""
    node: Node
    """The smallest element that holds all of it."""
    start: int
    end: int
    is_raised: bool
    """Its cents stand apart, with no separator."""
    before: str = ""
    """Its label: the words since the last amount on its line, or the line above."""
    after: str = ""
    names: tuple[str, ...] = ()
    """The classes and ids of the elements that hold it and no other amount."""
    tax: str | None = None
    kind: Literal["current", "former", "from", "other", "unsure"] = "current"
    """Other amounts are fees, savings, instalments, and prices per kilogram or for members. The
    digits of an unsure one can be read in two ways."""

    @cached_property
    def value(self) -> Decimal:
        currency = currencies.named_by(self.sign, "en")
        has_mills = currency and currencies.decimals(currency) == 3
        return value_of(self.numeral, 3 if has_mills else 2)

    @property
    def is_net(self) -> bool:
        return self.tax == "net" or (not self.tax and price_words.is_named_net(self.names))

    @property
    def is_plain(self) -> bool:
        """Whether it is a current price, and for no stated measure."""
        return self.kind == "current" and not _PER.match(self.after)

    @property
    def is_per_measure(self) -> bool:
        return bool(_MEASURE.match(self.after))

    def has_sign_of(self, other: "ShownAmount") -> bool:
        """A page may write $ for one amount, and USD for the next."""
        pairs = (self.sign, other.sign), (other.sign, self.sign)
        return self.sign == other.sign or any(
            sign and code in currencies.codes() and currencies.stands_for(sign, code, "en")
            for sign, code in pairs
        )


def value_of(numeral: str, decimals: int = 2) -> Decimal:
    """In any notation: a separator is the decimal one if few enough digits follow it."""
    whole, cents = re.split(rf"[.,](?=\d{{1,{decimals}}}$)|$", numeral, maxsplit=1)
    return Decimal(re.sub(r"\D", "", whole) + f".{cents}")


def common_holder(one: Node, other: Node) -> Node:
    around = {node.mem_id for node in lineage(other)}
    return next(node for node in lineage(one) if node.mem_id in around)


def are_neighbours(one: ShownAmount, other: ShownAmount) -> bool:
    """Whether they stand in one box of prices."""
    gap = max(one.start - other.end, other.start - one.end)
    if not _TOUCHING < gap <= _NEAR_CHARACTERS:
        return gap <= _TOUCHING
    box = common_holder(one.node, other.node)
    return all(box in {*islice(lineage(a.node), NEAR_LEVELS + 1)} for a in (one, other))


def could_replace(lower: ShownAmount, amount: ShownAmount) -> bool:
    """Not a small fee, an instalment, or an amount in brackets, in a sentence or per measure."""
    if any(abs(lower.value - amount.value / parts) < Decimal("0.01") for parts in (3, 4, 5, 6)):
        return False
    is_alike = lower.has_sign_of(amount) and (lower.is_plain or not amount.is_plain)
    ends_a_sentence = lower.before.count(" ") >= 3 and lower.before in text_of(lower.node)
    is_aside = lower.kind != "current" or lower.before.endswith("(") or ends_a_sentence
    return is_alike and not is_aside and amount.value / 10 < lower.value < amount.value


def is_replaced(amount: ShownAmount, around: list[ShownAmount]) -> bool:
    """A "regular" price is the one to pay, until a lower one stands beside it."""
    is_regular, is_reduced = price_words.is_regular, price_words.is_reduced
    savings = {other.value for other in around if other.kind == "other"}
    own = amount.before, amount.names
    for lower in around:
        its = lower.before, lower.names
        is_told = is_regular(*own) > is_regular(*its) or is_reduced(*its) > is_reduced(*own)
        is_cheaper = is_told and lower.is_net == amount.is_net and could_replace(lower, amount)
        if is_cheaper and (amount.value - lower.value in savings or are_neighbours(lower, amount)):
            return True
    return False
