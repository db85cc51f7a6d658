"""How YAML-only definitions read real pages. Usage: catalogues.py SAMPLES_FOLDER"""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ekwscraper.reading.outcome import Failure, Fields, Reading
from ekwscraper.reading.saved import read_saved
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import build_source, load_source

DEFINITIONS = Path(__file__).with_name("definitions")


def read(name: str, files: Iterable[Path]) -> list[Reading]:
    file = DEFINITIONS / f"{name}.yaml"
    source = build_source(name, file.read_bytes(), name) if file.exists() else load_source(name)
    return [source.read(Dossier(str(path), (read_saved(path),))) for path in files]


def labels(folder: Path) -> list[Any]:
    lines = (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def tidy(text: str) -> str:
    return " ".join(text.split()).removeprefix(": ")


def verdict(reading: Reading, expected: Fields) -> str:
    if reading.violations:
        return "refused"
    (record,) = reading.records
    return "right" if all(record.fields[n] == v for n, v in expected.items()) else "wrong"


def books(samples: Path) -> Counter[str]:
    rows = labels(samples / "books")
    readings = read("books", (samples / "books/product" / row["file"] for row in rows))
    expected = (
        {
            "upc": row["upc"],
            "title": tidy(row["title"]),
            "stock": int(row["availability"]),
            "rating": int(row["stars"]),
            "reviews": int(row["num_reviews"]),
        }
        | {n: f"{float(row[n]):.2f}" for n in ("price", "price_excl_tax", "price_incl_tax", "tax")}
        for row in rows
    )
    return Counter(map(verdict, readings, expected))


def bookshop(samples: Path) -> Counter[str]:
    rows = labels(samples / "bookshop")
    readings = read("bookshop", (samples / "bookshop" / row["file"] for row in rows))
    expected = (
        {n: tidy(row[n][0]) for n in ("isbn_13", "title", "publisher", "publication_date")}
        | {"author": [*map(tidy, row["author"])]}
        for row in rows
    )
    return Counter(map(verdict, readings, expected))


def quotes(samples: Path) -> Counter[str]:
    expected = [
        {"text": tidy(q["text"]), "author": q["author"]["name"], "tags": q["tags"]}
        for q in labels(samples / "quotes")
    ]
    counts = Counter[str]()
    for reading in read("quotes", sorted(samples.glob("quotes/*.html"))):
        counts.update("right" if r.fields in expected else "wrong" for r in reading.records)
        counts.update(
            "fetch failure" if v.failure is Failure.FETCH else "refused" for v in reading.violations
        )
    return counts


def listings(samples: Path, folder: str) -> Counter[str]:
    """Cards carry no labels, so a card is compared with its book's, where the book has any."""
    known = {row["url"].split("/")[-2]: row for row in labels(samples / "books")}
    counts = Counter[str]()
    for reading in read("cards", sorted(samples.glob(f"books/{folder}/*.html"))):
        counts.update(f"refused ({v.diagnosis})" for v in reading.violations)
        for card in (record.fields for record in reading.records):
            if row := known.get(card["link"].split("/")[-2]):
                truth = (tidy(row["title"]), f"{float(row['price']):.2f}")
                counts["right" if (card["title"], card["price"]) == truth else "wrong"] += 1
            else:
                counts["read, unlabelled"] += 1
    return counts


def measure(samples: Path) -> dict[str, dict[str, int]]:
    results = {check.__name__: check(samples) for check in (books, bookshop, quotes)}
    results |= {folder: listings(samples, folder) for folder in ("listing", "listing-mojibake")}
    return {name: dict(counts) for name, counts in results.items()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, counts in measure(Path(sys.argv[1])).items():
        print(f"{name:18}", ", ".join(f"{count} {what}" for what, count in counts.items()))
