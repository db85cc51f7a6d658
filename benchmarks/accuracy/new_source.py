"""What `ekwscraper new` makes of real pages, with no editing afterwards.

Usage: python benchmarks/accuracy/new_source.py SAMPLES [products|examples|listings|bookshop|books]
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from catalogues import labels, tidy

from ekwscraper.authoring.drafting import draft
from ekwscraper.authoring.exploring import sort_saved
from ekwscraper.authoring.notation import amounts_in
from ekwscraper.authoring.scaffold import definition_text
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.outcome import Fields
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.saved import read_saved
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import build_source


def start(pages: list[RawPage], examples: dict[str, str]) -> Catalogue:
    text = definition_text(draft(sort_saved(pages), examples, {}).made)
    source = build_source("new", text.encode(), "new.yaml")
    assert isinstance(source, Catalogue)
    return source


def read(source: Catalogue, page: RawPage) -> Fields:
    records = source.read(Dossier(page.url, (page,))).records
    return records[0].fields if records else {}


def held_back(files: list[str]) -> set[str]:
    """Half of the pages, which nobody has opened. Their names alone decide which."""
    hashes = {file: sha256(file.encode()).digest() for file in files}
    odd = sorted((file for file in files if hashes[file][0] % 2), key=hashes.__getitem__)
    return set(odd[-(len(files) // 2) :])


def strictly(labelled: list[str]) -> set[Decimal]:
    """The labels that are plain decimals. One such as 19,99 has no strict reading."""
    return {Decimal(text) for text in labelled if re.fullmatch(r"\d+(?:\.\d+)?", text)}


def score_product(file: Path, label: Any, examples: dict[str, str]) -> list[str]:
    page = read_saved(file)
    try:
        records = start([page], examples).read(Dossier(page.url, (page,))).records
    except UserError:
        records = ()
    # Of a page with variants, the label is that of the one that it shows.
    right = [amount for text in label.get("price", ()) for amount in amounts_in(text)]
    shown = (r.fields for r in records if Decimal(r.fields.get("price") or 0) in right)
    fields = next(shown, records[0].fields if records else {})
    price, stock = fields.get("price"), fields.get("in_stock")
    is_right = price and Decimal(price) in right
    outcomes = ["record" if fields else "no record"]
    if price and is_right and (strict := strictly(label["price"])) and Decimal(price) not in strict:
        outcomes.append("price right, but not if the label is read as a decimal number")
    if price or label.get("price"):
        outcomes.append(f"price {'right' if is_right else 'WRONG' if price else 'none'}")
    if stock is not None and len(records) == 1:
        is_right = ("InStock" if stock else "OutOfStock") in label["availability"]
        outcomes.append(f"stock {'right' if is_right else 'WRONG'}")
    return outcomes


def score_half(samples: Path, is_held_back: bool, with_example: bool = False) -> Counter[str]:
    pages, outcomes = labels(samples / "products"), Counter[str]()
    unopened = held_back([label["file"] for label in pages])
    for label in (label for label in pages if (label["file"] in unopened) == is_held_back):
        examples = {"price": label["price"][0]} if with_example and "price" in label else {}
        outcomes.update(score_product(samples / "products" / label["file"], label, examples))
    return outcomes


def products(samples: Path) -> None:
    print("products, seen:", sorted(score_half(samples, False).items()))
    print("products, held back:", sorted(score_half(samples, True).items()))


def examples(samples: Path) -> None:
    print("products, seen, with an example:", sorted(score_half(samples, False, True).items()))


def listings(samples: Path) -> None:
    outcomes = Counter[str]()
    for label in labels(samples / "listings"):
        saved = read_saved(samples / "listings" / label["file"])
        page = replace(saved, url=label["url"], encoding="utf-8")
        try:
            source = start([page], {})
            listing = source.examine(replace(page, role="listing")).listing
        except UserError:
            listing = None
        right = [urljoin(page.url, href.strip()).partition("#")[0] for href in label["next"]]
        found = listing and listing.next
        outcomes["right" if found in right else "WRONG" if found else "none"] += 1
    print("listings, next link:", dict(outcomes))


def one_shop(title: str, rows: list[tuple[RawPage, Fields]]) -> None:
    """Each of ten sets of five pages is learned from, and tried on all the others."""
    outcomes, worst = Counter[str](), 1.0
    for at in range(0, 50, 5):
        learned, rest = rows[at : at + 5], rows[:at] + rows[at + 5 :]
        source, own = start([page for page, _ in learned], {}), Counter[str]()
        for page, right in rest:
            fields = read(source, page)
            is_right = all(fields.get(name) == value for name, value in right.items())
            own["right" if is_right else "WRONG" if fields else "refused"] += 1
        outcomes, worst = outcomes + own, min(worst, own["right"] / len(rest))
    print(f"{title}: {dict(outcomes)}; the worst set reads {worst:.1%}")


def bookshop(samples: Path) -> None:
    names = {
        "sku": "isbn_13",
        "title": "title",
        "publisher": "publisher",
        "date": "publication_date",
    }
    rows = [
        (
            read_saved(samples / "bookshop" / label["file"]),
            {ours: tidy(label[theirs][0]) for ours, theirs in names.items()},
        )
        for label in labels(samples / "bookshop")
    ]
    one_shop("bookshop", rows)


def books(samples: Path) -> None:
    rows = [
        (
            read_saved(samples / "books/product" / label["file"]),
            {"sku": label["upc"], "title": tidy(label["title"]), "in_stock": True}
            | {"price": f"{Decimal(label['price']):.2f}"},
        )
        for label in labels(samples / "books")
    ]
    one_shop("books", rows)


if __name__ == "__main__":
    for measure in products, examples, listings, bookshop, books:
        if measure.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            measure(Path(sys.argv[1]))
