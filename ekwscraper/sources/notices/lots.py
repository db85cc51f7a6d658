"""Tells a notice's lots apart, and sets each one's amounts against each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from ekwscraper.sources.notices.amounts import (
    DEPOSIT,
    MONEY,
    PRICE,
    VALUATION,
    find_amounts,
    vat_basis,
)
from ekwscraper.sources.notices.areas import find_areas
from ekwscraper.sources.notices.dates import DATE, find_dates, weigh_deadline
from ekwscraper.sources.notices.findings import CONTRADICTED, LOT_NAME, Finding, settle
from ekwscraper.sources.notices.registers import find_registers

_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX"
_COUNTED = [str(number) for number in range(1, 100)]
_ENUMERATIONS = (
    (r"^(?i:nieruchomość|pozycja|poz\.|pakiet|przetarg|lp\.?:?) (?i:nr )?(\d\d?)\b", _COUNTED),
    (r"^([IVX]+)[.)](?!\w)", _ROMAN.split()),
    (r"^(\d\d?)\.(?!\d)", _COUNTED),
    (r"^(\d\d?)[)/](?!\d)", _COUNTED),
    (r"^([a-z])\)", list("abcdefghijklmnoprstuwz")),
    (r"^([A-Z])[.)] ", list("ABCDEFGHIJKLMNOPRSTUWZ")),
)
# Articles 965 and 983 of the Code of Civil Procedure; article 867 for movables.
_LAWFUL_SHARES = {
    "3/4": r"3/4|¾|trzy\s+czwarte|trzech\s+czwartych",
    "2/3": r"2/3|⅔|dwie\s+trzecie|dwóch\s+trzecich",
    "1/2": r"1/2|½|połow\w+",
}


@dataclass(frozen=True)
class Division:
    lots: list[str]
    shared: str = ""
    """What the notice says outside them."""


@dataclass
class Lot:
    registers: list[Finding]
    values: dict[str, Finding]
    vat: str | None = None


def divide(text: str) -> Division:
    """One lot, unless each price has a property of its own. Rival prices are then refused."""
    prices = [price for price in find_amounts(text)[PRICE] if price.value]
    for cuts in _possible_cuts(text, prices) if len(prices) > 1 else ():
        lots = [text[start:end] for start, end in pairwise(cuts)]
        is_repetition = len({_identity(lot) for lot in lots}) == 1
        if not is_repetition and all(
            _is_described(lot) and len(find_amounts(lot)[PRICE]) == 1 for lot in lots
        ):
            return Division(lots, f"{text[: cuts[0]]}\n{text[cuts[-1] :]}")
    return Division([text])


def read_lots(division: Division, card: str = "") -> list[Lot]:
    """`card` is what the listing says of the notice."""
    lots = [_read_lot(text, card if len(division.lots) == 1 else "") for text in division.lots]
    whole = "\n".join([*division.lots, division.shared])
    own = [find_dates(text) for text in division.lots]
    common = find_dates(division.shared) + find_dates(card)
    if not any(own[:-1]):
        # The terms after the last lot are those of them all.
        common, own = own[-1] + common, [[] for _ in lots]
    for lot, days in zip(lots, own, strict=True):
        if day := settle(days or common):
            lot.values[DATE] = day if days else weigh_deadline(whole, day)
    cited = {register.value for lot in lots for register in lot.registers}
    outside = {r.value: r for r in find_registers(division.shared) if r.value not in cited}
    if len(outside) == 1 or len(lots) == 1:
        for lot in lots:
            if len(lots) == 1 or not lot.registers:
                lot.registers += outside.values()
    return lots


def _possible_cuts(text: str, prices: Sequence[Finding]) -> Iterator[list[int]]:
    for pattern, names in _ENUMERATIONS:
        marks = [(mark.start(), mark[1]) for mark in re.finditer(pattern, text, re.M)]
        if cuts := _numbered(marks, names, prices):
            yield [*cuts, next((at for at, _ in marks if at > prices[-1].end), len(text))]
    if cuts := _alternating(text, prices):
        yield cuts


def _numbered(
    marks: list[tuple[int, str]], names: list[str], prices: Sequence[Finding]
) -> list[int]:
    """The first price must stand in item 1, the second in item 2, with no other item between."""
    first = [mark for mark in marks if mark[0] < prices[0].start][-1:]
    rest = [mark for mark in marks if prices[0].start <= mark[0] < prices[-1].start]
    cuts = [at for at, _ in first + rest]
    if [name for _, name in first + rest] != names[: len(prices)] or len(cuts) != len(prices):
        return []
    return (
        cuts
        if all(
            a.end <= cut < b.start for cut, (a, b) in zip(cuts[1:], pairwise(prices), strict=True)
        )
        else []
    )


def _alternating(text: str, prices: Sequence[Finding]) -> list[int]:
    """Unnumbered lots: a register, its amounts, another register, its amounts."""
    registers = list(find_registers(text))
    amounts = [finding for kind in MONEY for finding in find_amounts(text)[kind]]
    bounds = [0, *(price.start for price in prices)]
    groups = [[r for r in registers if low <= r.start < high] for low, high in pairwise(bounds)]
    if not all(groups) or any(
        groups[i][0].value in {r.value for group in groups[:i] for r in group}
        or groups[i - 1][0].value in {r.value for r in groups[i]}
        for i in range(1, len(groups))
    ):
        return []
    cuts = [0]
    for group in groups[1:]:
        last = max(amount.end for amount in amounts if amount.end <= group[0].start)
        cuts.append(text.find("\n", last, group[0].start))
    is_closed = {r.value for r in registers} == {r.value for group in groups for r in group}
    return [*cuts, len(text)] if is_closed and -1 not in cuts else []


def _identity(lot: str) -> tuple[str | None, ...]:
    firsts = (list(find_registers(lot)), find_amounts(lot)[PRICE], *find_areas(lot).values())
    return tuple(findings[0].value if findings else None for findings in firsts)


def _is_described(lot: str) -> bool:
    return any(find_registers(lot)) or bool(
        LOT_NAME.search(lot.replace("\n", " ")) and any(find_areas(lot).values())
    )


def _read_lot(text: str, card: str) -> Lot:
    amounts = find_amounts(text)
    stated = {kind: amounts[kind] + find_amounts(card)[kind] for kind in MONEY} | find_areas(text)
    values = {kind: finding for kind, each in stated.items() if (finding := settle(each))}
    if len({price.value for price in amounts[PRICE]}) > 1:
        # Several prices mean several lots, and any other value may be of just one of them.
        doubt = "The notice seems to have several lots, which cannot be told apart."
        values = {
            k: f.doubted(f"{f.doubt} {doubt}".strip(), CONTRADICTED) for k, f in values.items()
        }
    _weigh_amounts(text, values)
    vat = vat_basis(text, amounts[PRICE][0]) if amounts[PRICE] else None
    return Lot(list(find_registers(text)), values, vat)


def _weigh_amounts(text: str, values: dict[str, Finding]) -> None:
    price, valuation, deposit = (
        Fraction(Decimal(f.value))
        if (f := values.get(kind)) and f.value and f.confidence > CONTRADICTED
        else None
        for kind in MONEY
    )
    fits: dict[tuple[str, str], str | None] = {}
    if valuation and re.search("komorni|rękojmi|wywołania", text, re.I):
        said = [
            s
            for s, words in _LAWFUL_SHARES.items()
            if re.search(rf"(?:{words})\)?\s+(?:cen|sum|wart|kwot)", text, re.I)
        ]
        if price:
            shares = (
                s for s in said or _LAWFUL_SHARES if abs(valuation * Fraction(s) - price) <= 1
            )
            fits[PRICE, VALUATION] = next((f"price is {s} of the valuation" for s in shares), None)
        if deposit:
            is_tenth = abs(valuation / 10 - deposit) <= 1
            fits[DEPOSIT, VALUATION] = "deposit is a tenth of the valuation" if is_tenth else None
    elif price and deposit:
        # A municipality must ask for 5 to 20%. Other sellers, and net prices, stray a little.
        if not price * 3 <= deposit * 100 <= price * 30:
            fits[PRICE, DEPOSIT] = None
        elif price * 5 <= deposit * 100 <= price * 20:
            fits[PRICE, DEPOSIT] = "deposit is 5 to 20% of the price"
    for pair, witness in fits.items():
        values |= {kind: values[kind].confirmed(witness) for kind in pair if witness}
    for pair in (pair for pair, witness in fits.items() if not witness):
        doubt = " does not fit ".join(
            f"the {k.replace('_', ' ')} of {values[k].value}" for k in pair
        )
        for kind in pair:
            if not set(values[kind].witnesses) - {"stated twice"}:
                values[kind] = values[kind].doubted(f"T{doubt[1:]}.")
