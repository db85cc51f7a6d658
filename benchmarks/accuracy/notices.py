"""Scores the rules for notices against labelled samples.

Usage: python benchmarks/accuracy/notices.py FOLDER [PART_OF_A_NAME...]
FOLDER holds the notices and an `expected.json` with the lots of each file.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

from ekwscraper.reading.saved import read_saved
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import load_source

FIELDS = ("starting_price", "auction_date", "valuation", "deposit", "area_m2", "plot_area_m2")


def outcomes(folder: Path, only: Sequence[str] = ()) -> Iterator[tuple[str, str, str, str]]:
    """For each value: its file, its field, right, missed or wrong, and what was read."""
    source = load_source("notices")
    files = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["files"]
    for name, labels in files.items():
        if only and not any(part in name for part in only):
            continue
        subject = source.place(page := read_saved(folder / name))
        records = source.read(Dossier(subject, (page,))).records if isinstance(subject, str) else ()
        lots = [lot for record in records for lot in record.fields["lots"]]
        for lot, labelled in zip_longest(lots, labels["lots"], fillvalue={}):
            wanted = {field: label["value"] for field, label in labelled.items()}
            got, want = (set(each.get("register_numbers", ())) for each in (lot, wanted))
            for number in sorted(got | want):
                verdict = "missed" if number not in got else "right" if number in want else "wrong"
                yield name, "register_numbers", verdict, number
            for field in FIELDS:
                got, want = (_comparable(field, each.get(field)) for each in (lot, wanted))
                if got is not None or want is not None:
                    verdict = "missed" if got is None else "right" if got == want else "wrong"
                    yield name, field, verdict, f"{got}, labelled {want}"


def _comparable(field: str, value: str | None) -> object:
    return value if value is None or field == "auction_date" else Decimal(value)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    counts = Counter()
    for name, field, verdict, detail in outcomes(Path(sys.argv[1]), sys.argv[2:]):
        counts[field, verdict] += 1
        if verdict != "right":
            print(f"{verdict:6} {name} {field}: {detail}")
    print(f"{'':18} right missed wrong")
    for field in ("register_numbers", *FIELDS):
        print(f"{field:18}", *(f"{counts[field, v]:5}" for v in ("right", "missed", "wrong")))
