"""Right, refused and wrong amounts on price-parser's labelled strings, beside its own.

Usage: python benchmarks/accuracy/prices.py SAMPLES

The strings have no locale, and a definition always declares one. So the first rows take the
notation from each string's label, and give price-parser the same decimal separator. The last
rows declare one locale for all strings, which is the wrong one for many.
"""

import json
import re
import sys
import timeit
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

from price_parser import Price

from ekwscraper.reading import values
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.values import currencies

Row = dict[str, Any]
LOCALES = {".,": "en_US", ",.": "de_DE", ", ": "pl_PL", ".'": "de_CH"}
"""By decimal and group separator."""


def labelled_notation(row: Row) -> str:
    """The first notation in which the labelled text gives the labelled amount."""
    text = re.sub(r"\s", " ", row["expected_amount_text"] or "")
    for point, group in LOCALES:
        plain = text.replace(group, "").replace(point, ".")
        if re.fullmatch(r"\d+(\.\d+)?", plain) and Decimal(plain) == amount(row):
            return point + group
    return ".,"


@cache
def labelled_currency(sign: str | None) -> str:
    codes = ["USD", "EUR", "GBP", "SEK", "RUB", *sorted(currencies.codes())]
    return next((c for c in codes if sign and currencies.stands_for(sign, c, "en_US")), "USD")


def amount(row: Row) -> Decimal | None:
    return None if row["expected_amount"] is None else Decimal(row["expected_amount"])


def ours(row: Row, locale: str | None = None) -> Decimal | None:
    locale = locale or LOCALES[labelled_notation(row)]
    try:
        money = values.money(row["raw"] or "", locale, labelled_currency(row["expected_currency"]))
    except Refusal:
        return None
    return Decimal(money.amount)


def theirs(row: Row, told: bool) -> Decimal | None:
    point = labelled_notation(row)[0] if told else None
    return Price.fromstring(row["raw"], row["currency_hint"], point).amount


def report(name: str, read: Callable[[Row], Decimal | None], rows: list[Row]) -> None:
    """Giving nothing is right where the label says that there is no price."""
    results = [(row, read(row)) for row in rows]
    wrong = [(row["raw"], str(got)) for row, got in results if got not in (None, amount(row))]
    right = sum(got == amount(row) for row, got in results)
    print(
        f"{name:44} {right:4} right {len(rows) - right - len(wrong):4} refused {len(wrong):3} wrong"
    )
    if wrong and name.startswith("ekwscraper"):
        print("   ", wrong)


def reasons(rows: list[Row]) -> Counter[str]:
    found: Counter[str] = Counter()
    for row in (row for row in rows if amount(row) is not None):
        currency = labelled_currency(row["expected_currency"])
        try:
            values.money(row["raw"], LOCALES[labelled_notation(row)], currency)
        except Refusal as refusal:
            found[refusal.violation.check] += 1
    return found


def main(samples: Path) -> None:
    lines = (samples / "prices" / "prices.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    for title, part in ("all", rows), ("not xfail", [r for r in rows if not r["upstream_xfail"]]):
        print(f"{len(part)} strings ({title})")
        report("ekwscraper, notation from the label", ours, part)
        report("price-parser, decimal separator from the label", partial(theirs, told=True), part)
        report("price-parser, unaided", partial(theirs, told=False), part)
    print("Refused for:", dict(reasons(rows)))
    for locale in LOCALES.values():
        report(f"ekwscraper, every string as {locale}", partial(ours, locale=locale), rows)
    seconds = min(timeit.repeat(lambda: values.money("1.299,00 €", "de_DE", "EUR"), number=10_000))
    print(f"{seconds * 100:.1f} microseconds a price")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
