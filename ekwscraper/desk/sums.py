"""Adds up what mortgages secure: each currency on its own, and a joint mortgage once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from ekwscraper.reading.outcome import Fields

OLD_ZLOTY = "PLZ"

Entered = tuple[str, Fields]
"""A register's number, and a mortgage in it."""


@dataclass
class _Joint:
    burdens: set[str]
    entered_in: set[str] = field(default_factory=set)


def counted(mortgages: Iterable[Entered]) -> list[Entered]:
    """Without the further entries of each joint mortgage."""
    kept, known = [], defaultdict[object, list[_Joint]](list)
    # Those that name the most registers first, since the others may name only that one.
    for number, mortgage in sorted(mortgages, key=lambda pair: -len(pair[1]["co_encumbered"])):
        if mortgage["joint"]:
            # An entry that names no other register can be recognised only by its claim.
            burdens = {number, *mortgage["co_encumbered"], *_claims(mortgage)}
            alike = known[mortgage["amount"], mortgage["currency"]]
            same = next(
                (j for j in alike if j.burdens & burdens and number not in j.entered_in), None
            )
            if same:
                same.burdens |= burdens
                same.entered_in.add(number)
                continue
            alike.append(_Joint(burdens, {number}))
        kept.append((number, mortgage))
    return kept


def totals(mortgages: Iterable[Fields]) -> dict[str | None, Decimal]:
    """By currency. None counts the mortgages whose sum or currency is not known."""
    sums = defaultdict[str | None, Decimal](Decimal)
    for mortgage in mortgages:
        if mortgage["amount"] is None or mortgage["currency"] is None:
            sums[None] += 1
        else:
            currency = OLD_ZLOTY if mortgage["old_zloty"] else mortgage["currency"]
            sums[currency] += Decimal(mortgage["amount"])
    return dict(sorted(sums.items(), key=lambda pair: (pair[0] != "PLN", pair[0] or "~")))


def _claims(mortgage: Fields) -> list[str]:
    """Only a claim with a contract's number or date tells one loan from another."""
    claims = " ".join(mortgage["claims"])
    return [claims] if any(map(str.isdigit, claims)) else []
