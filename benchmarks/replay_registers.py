"""Quarantines invented registers behind a renamed class, mends the definition, and times `replay`.

No server runs, so no request can be answered. It also reports what raw pages take in the store,
and with SAMPLES what real shop pages take.

Usage: python benchmarks/replay_registers.py [--registers 10000] [--samples SAMPLES]
"""

import argparse
import gzip
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import product

from ekwscraper.config import bundled_files
from ekwscraper.reading.page import RawPage
from ekwscraper.sandbox.viewer import invent, render
from ekwscraper.store import Store
from ekwscraper.store.sqlite import Sqlite

OLD, NEW = "csTTytul", "sectionTitle"


def stored_share(store: Store, source: str, size: int) -> str:
    tables = (store.backend.scan(table, source) for table in ("pages", "dictionaries"))
    stored = sum(len(key) + len(row) for table in tables for key, row in table)
    count = len(store.pages(source).ids())
    return f"{count:,} pages of {size / count / 1000:.0f} KB take {stored / size:.1%} of their size"


def real_pages(store: Store, name: str, files: Iterable[Path]) -> str:
    bodies = {
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes(): f for f in files
    }
    pages = store.pages(name)
    for body, file in bodies.items():
        pages.keep([RawPage(file.as_uri(), body, datetime.now(UTC))])
    return stored_share(store, name, sum(map(len, bodies)))


def save(folder: Path, count: int) -> dict[str, str]:
    """Returns what each register's verdict must be."""
    truth, at = {}, datetime.now(UTC)
    for register in map(invent, range(1, count + 1)):
        truth[register.number] = register.encumbrances
        for role, html in render(register, at).items():
            name = f"{register.number.replace('/', '-')} {role}.html"
            (folder / name).write_bytes(html.replace(OLD, NEW).encode())
    return truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registers", type=int, default=10_000)
    parser.add_argument("--samples", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        home, saved = Path(folder, "home"), Path(folder, "saved")
        saved.mkdir()
        truth = save(saved, args.registers)
        print("import into the quarantine:", product(home, "import", "ekw", str(saved), expect=4))
        text = bundled_files("selectors")["ekw"].read_text(encoding="utf-8")
        (home / "selectors").mkdir()
        (home / "selectors/ekw.yaml").write_text(text.replace(OLD, NEW), encoding="utf-8")
        print(f"replay of {len(truth):,} registers:", product(home, "replay", "ekw"))
        with Store(Sqlite(home / "store.sqlite3")) as store:
            read = {e.key: e.fields["encumbrances"] for e in store.records("ekw").all()}
            print(f"right verdicts: {sum(read.get(key) == truth[key] for key in truth):,}")
            print(
                "registers:",
                stored_share(store, "ekw", sum(f.stat().st_size for f in saved.iterdir())),
            )
            for pattern in ("bookshop/*.gz", "books/product/*") if args.samples else ():
                name = pattern.partition("/")[0]
                print(
                    f"{name}:",
                    real_pages(store, name, sorted(args.samples.resolve().glob(pattern))),
                )


if __name__ == "__main__":
    main()
