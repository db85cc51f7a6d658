"""A fixture is a folder of pages and the records that they must give.

`expected.json` holds the records. `case.yaml`, if there is one, says how the pages were fetched;
without it they are read as `ekwscraper import` reads saved files.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import ndiff
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime

from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.choices import UNREAD_VARIANTS
from ekwscraper.reading.definition import Definition
from ekwscraper.reading.differences import ABSENT, value_changes
from ekwscraper.reading.outcome import Reading, Refusal, Violation
from ekwscraper.reading.page import RawPage, declared_encoding
from ekwscraper.reading.saved import find_saved
from ekwscraper.reading.source import Dossier, Source
from ekwscraper.reading.yaml_file import Strict, load_yaml

CASE, EXPECTED, UNREAD = "case.yaml", "expected.json", "expected.new.json"

Output = dict[str, Any]

# A checkout gives files any time, and a fixture must read the same everywhere.
_SAVED_AT = datetime(2000, 1, 1, tzinfo=UTC)
_LONG_TEXT = 60


class PageOrigin(Strict):
    url: str | None = None
    role: str | None = None
    encoding: str | None = None
    status: int = 200
    time: AwareDatetime = _SAVED_AT
    content_type: str | None = None
    headers: dict[str, str] = {}  # noqa: RUF012
    """Those in which an API tells its totals and its next page."""


class CaseFile(Strict):
    subject: str = ""
    """With it, all the pages are one dossier. Without it, the source sorts them."""
    options: dict[str, str] = {}  # noqa: RUF012
    pages: dict[str, PageOrigin] = {}  # noqa: RUF012
    """By file name."""


@dataclass(frozen=True)
class Fixture:
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    def read(self, source: Source[Definition]) -> tuple[Output, list[Violation]]:
        """What the pages give today, in the form of `expected.json`, and the violations in full."""
        case, named = self._load(source)
        pages, options = tuple(named.values()), source.parse_options(case.options)
        readings = list(read_all(source, Dossier(case.subject, pages, options)).values())
        violations = [violation for reading in readings for violation in reading.violations]
        text = json.dumps(_output(readings, _listings(source, pages)))
        # A record may cite its pages by hash, which any edit of the page would change.
        for name, page in named.items():
            text = text.replace(f'"{page.id}"', json.dumps(name))
        return json.loads(text), violations

    def dossier(self, source: Source[Definition]) -> Dossier:
        case, named = self._load(source)
        return Dossier(case.subject, tuple(named.values()), case.options)

    def expected(self) -> Output:
        """Raises UserError while newer output waits to be read."""
        if (self.folder / UNREAD).exists():
            raise UserError(
                f"Nobody has read {self.folder / UNREAD} yet. Compare it with the pages, then: "
                f"ekwscraper fixture accept {self.name}"
            )
        return self.accepted()

    def accepted(self) -> Output:
        file = self.folder / EXPECTED
        try:
            expected = json.loads(file.read_bytes())
        except FileNotFoundError:
            fix = f"ekwscraper fixture update {self.name}"
            raise UserError(f"There is no {file}. To write it: {fix}") from None
        except (OSError, ValueError) as error:
            raise UserError(f"{file} cannot be read as JSON: {error}") from None
        if not (isinstance(expected, dict) and any(expected.values())):
            raise UserError(f"{file} expects nothing: no records and no violations.")
        return expected

    def _load(self, source: Source[Definition]) -> tuple[CaseFile, dict[str, RawPage]]:
        described = self.folder / CASE
        case = load_yaml(described, CaseFile) if described.exists() else CaseFile()
        own = (CASE, EXPECTED, UNREAD, "README.md")
        found = [file for file in find_saved([self.folder])[0] if file.name not in own]
        names = [file.relative_to(self.folder).as_posix() for file in found]
        if not names:
            raise UserError(f"There are no pages in {self.folder}.")
        origins = case.pages | {name: PageOrigin() for name in names if name not in case.pages}
        return case, {name: _page(source, self.folder, name, at) for name, at in origins.items()}


def cases_in(folder: Path) -> dict[str, Fixture]:
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return {case.name: Fixture(case) for case in found if case.is_dir() and case.name[0] != "."}


def read_all(source: Source[Definition], dossier: Dossier) -> dict[str, Reading]:
    """By subject. Pages without one are sorted as by an import into an empty store."""
    if dossier.subject:
        return {dossier.subject: source.read(dossier)}
    readings: dict[str, Reading] = {}
    placed: dict[str, list[RawPage]] = defaultdict(list)
    for page in dossier.pages:
        subject = source.place(page)
        if isinstance(subject, Violation):
            readings[page.file or page.url] = Reading(violations=(subject,))
        else:
            placed[subject].append(page)
    for subject, own in placed.items():
        readings[subject] = source.read(Dossier(subject, tuple(own), dossier.options))
    return readings


def differences(expected: Output, got: Output) -> list[str]:
    """Each value that differs, by its path, with what was expected (-) and what was read (+)."""
    return ["\n  ".join([c.name, *_diff(c.old, c.new)]) for c in value_changes(expected, got)]


def _diff(expected: Any, got: Any) -> list[str]:
    if isinstance(expected, str) and isinstance(got, str) and len(expected) > _LONG_TEXT:
        return [line.rstrip() for line in ndiff([_shown(expected)], [_shown(got)])]
    return [f"{sign} {_shown(value)}" for sign, value in (("-", expected), ("+", got))]


def _shown(value: Any) -> str:
    if value is ABSENT:
        return "(nothing)"
    text = json.dumps(value, ensure_ascii=False)
    return text if isinstance(value, str) or len(text) <= 200 else f"{text[:200]}…"


def _page(source: Source[Definition], folder: Path, name: str, origin: PageOrigin) -> RawPage:
    try:
        if origin.role:  # Byte for byte as it was fetched, which may be empty.
            body = (folder / name).read_bytes()
            page = RawPage("", body, origin.time, declared_encoding(origin.content_type, body))
        else:
            page = source.read_file(folder / name)
    except Refusal as refusal:
        raise UserError(f"{folder / name}: {refusal.violation.message}") from None
    except OSError as error:
        raise UserError(f"Cannot read {folder / name}: {error.strerror}.") from None
    return replace(
        page,
        url=origin.url or (page.url if page.url.startswith("http") else f"file:///{name}"),
        time=origin.time,
        encoding=origin.encoding or page.encoding,
        role=origin.role,
        status=origin.status,
        headers=origin.headers
        | ({"content-type": origin.content_type} if origin.content_type else {}),
        file=None if origin.role else name,
    )


def _listings(source: Source[Definition], pages: Sequence[RawPage]) -> Output:
    """A listing gives no record, but a crawl depends on what it does give."""
    if not isinstance(source, Catalogue):
        return {}
    return {
        page.url: {"items": list(found.cards), "next": found.next, "total": found.total}
        for page in pages
        if (found := source.examine(page).listing)
    }


def _output(readings: Sequence[Reading], listings: Output) -> Output:
    def causes(violations: Iterator[Violation]) -> list[str]:
        return sorted({f"{violation.cause} ({violation.diagnosis})" for violation in violations})

    records = [record for reading in readings for record in reading.records]
    fields: dict[str, Any] = {}
    for record in records:
        if fields.setdefault(record.key, record.fields) != record.fields:
            raise UserError(f"Two pages give {record.key} with different content. Split the case.")
    # A note on variants is advice on the definition, and no result of it.
    warnings = (warning for reading in readings for warning in reading.warnings)
    extras = {
        "as_of": {r.key: r.as_of.isoformat() for r in records if r.as_of},
        "incomplete": {r.key: list(r.incomplete) for r in records if r.incomplete},
        "listings": listings,
        "not_found": any(reading.not_found for reading in readings),
        "violations": causes(v for reading in readings for v in reading.violations),
        "warnings": causes(v for v in warnings if v.check != UNREAD_VARIANTS),
    }
    return {"records": fields} | {name: value for name, value in extras.items() if value}
