"""Bad pages and garbled text: what is caught, and how often a healthy page is accused.

Usage: python benchmarks/accuracy/pages.py SAMPLES
"""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from babel import Locale
from selectolax.lexbor import LexborHTMLParser

from ekwscraper.reading import blocks, values
from ekwscraper.reading.page import RawPage, declared_encoding

HEALTHY = ("products/*.gz", "bookshop/*.gz", "books/product/*", "books/listing/*", "quotes/*.htm*")
LANGUAGES = "pl cs sk hu ro de fr es pt it nl sv fi is lt lv et tr ru uk bg el he ar vi ja zh ko"
MISREADINGS = {
    ("utf-8", "cp1252"): LANGUAGES,
    ("utf-8", "cp1250"): "pl cs sk hu ro de",
    ("utf-8", "iso8859-2"): "pl cs sk hu ro de",
    ("utf-8", "cp1251"): "ru uk bg",
    ("cp1250", "utf-8"): "pl cs",
    ("cp1250", "cp1252"): "pl",
    ("iso8859-2", "cp1250"): "pl",
    ("cp1250", "iso8859-2"): "pl",
    ("cp1251", "cp1252"): "ru uk bg",
}


def load(file: Path, encoding: str | None = None) -> RawPage:
    body = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return RawPage("", body, datetime.now(UTC), encoding or declared_encoding(None, body))


def texts(page: RawPage) -> Iterator[str]:
    tree = LexborHTMLParser(page.text)
    tree.strip_tags(["script", "style"])
    return (text for text in tree.text(separator="\0").split("\0") if not text.isascii())


def bad_pages(samples: Path) -> None:
    files = samples.glob("blocks/*/*.html")
    found = ((file.parent.name, blocks.recognise(load(file))) for file in files)
    for pair, count in sorted(
        Counter((label, v.check if v else "-") for label, v in found).items()
    ):
        print(f"blocks/{pair[0]}: {count} {pair[1]}")


def healthy_pages(samples: Path) -> None:
    for pattern in HEALTHY:
        pages = {file.name: load(file) for file in samples.glob(pattern)}
        verdicts = {n: blocks.recognise(p) or blocks.cut_off(p) for n, p in pages.items()}
        accused = {name: verdict.check for name, verdict in verdicts.items() if verdict}
        print(f"{pattern}: {len(accused)} of {len(pages)} called a fetch failure", accused or "")
        every = {text for page in pages.values() for text in texts(page)}
        traces = Counter(filter(None, map(values.garbled, every)))
        print(f"  {traces.total()} of {len(every)} non-ASCII texts called garbled", dict(traces))


def encodings(samples: Path) -> None:
    folder = samples / "encodings"
    for line in (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines():
        label = json.loads(line)
        results = []
        for encoding in (None, label["actual"], "cp1250", "iso8859-2", "cp1251", "cp1252"):
            page = load(folder / label["file"], encoding)
            truth = list(texts(load(folder / label["file"], label["actual"])))
            read = list(texts(page))
            if values.check_encoding(page):
                results.append("refused")
            else:
                is_right = read == truth and not any(map(values.garbled, read))
                results.append("right" if is_right else "WRONG")
        print(f"{label['file']}: as declared {results[0]}, pinned {results[1]}, else {results[2:]}")
    for file in sorted(samples.glob("books/listing-mojibake/*")):
        read = list(texts(load(file)))
        print(f"{file.name}: {sum(bool(values.garbled(t)) for t in read)} of {len(read)} refused")


def short_texts() -> None:
    """CLDR's names of countries, languages and currencies: single fields, with no page around."""

    def names(languages: str) -> set[str]:
        locales = map(Locale.parse, languages.split())
        tables = (
            t for each in locales for t in (each.territories, each.languages, each.currencies)
        )
        return {name for table in tables for name in table.values() if not name.isascii()}

    healthy = {case(name) for name in names(LANGUAGES) for case in (str, str.upper, str.title)}
    alarms = sorted(filter(values.garbled, healthy))
    print(f"{len(alarms)} of {len(healthy)} healthy names called garbled", alarms[:20] or "")
    for (written, read), languages in MISREADINGS.items():
        pairs = (
            (n, n.encode(written, "replace").decode(read, "replace")) for n in names(languages)
        )
        wrong = [misread for name, misread in pairs if misread != name and "?" not in misread]
        missed = sorted(text for text in wrong if not values.garbled(text))
        print(
            f"{written} as {read}: {len(wrong) - len(missed)} of {len(wrong)} caught",
            missed[::97][:8],
        )


if __name__ == "__main__":
    for measure in (bad_pages, healthy_pages, encodings):
        measure(Path(sys.argv[1]))
    short_texts()
