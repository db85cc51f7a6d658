"""The source that a YAML file alone makes."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ekwscraper.messages import Message
from ekwscraper.reading.catalogue.access import UNFINISHED
from ekwscraper.reading.catalogue.choices import unread_variants
from ekwscraper.reading.catalogue.contract import bad_status
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.catalogue.examine import GONE, LISTING, SCREENSHOT, Examination, Examiner
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.inferred import TERMS, inferred
from ekwscraper.reading.catalogue.keys import gather, key_of, normalised
from ekwscraper.reading.catalogue.view import CatalogueView
from ekwscraper.reading.catalogue.witnesses import Origin, Verdicts, declared
from ekwscraper.reading.feeds.part import FEED, MARK
from ekwscraper.reading.outcome import Diagnosis, Failure, Fields, Reading, Record, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.redaction import HIDDEN
from ekwscraper.reading.refusals import damaged
from ekwscraper.reading.source import Dossier, Source

_LISTINGS_KEPT = 3
"""A parsed page takes over 1 MB. A crawl needs one or two, and a replay reads in order of time."""
_ABOUT_ONE_VARIANT = re.compile(r"against markup$|same as (?:schema|lowest|count|page ::)")
_PRECEDENCE = (Diagnosis.IDENTITY, Diagnosis.LOCALE, Diagnosis.LAYOUT_CHANGED)


class ExplainedLine(NamedTuple):
    name: str
    """A field, or a check."""
    value: Any = None
    violation: Violation | None = None


class Catalogue(Source[CatalogueDefinition]):
    definition_model = CatalogueDefinition

    def __init__(self, name: str, definition: CatalogueDefinition, parser_version: str) -> None:
        super().__init__(name, definition, parser_version)
        self._listings: dict[tuple[object, ...], Examination] = {}
        self._memo = f"catalogue {name} {parser_version}"
        page = definition.page
        is_json = any(s.startswith("::json(") for s in (page.each or "", *page.selectors))
        is_in_a_page = page.within != "body" or not (page.each or "::json(").startswith("::json(")
        if definition.feed or (is_json and not is_in_a_page):
            self.reliability = "api"

    def read_file(self, path: Path) -> RawPage:
        if not self.definition.feed:
            return super().read_file(path)
        from ekwscraper.reading.catalogue.feed import arrival, first_rows

        origin, file = arrival(path)
        with file:
            if file.read(len(MARK)) == MARK:
                return replace(origin, body=MARK + file.read())
            return first_rows(file, self.definition).as_page(origin)

    def place(self, page: RawPage) -> str | Violation:
        return self.check(page) or page.file or page.url

    def check(self, page: RawPage) -> Violation | None:
        if self.definition.feed and page.role == FEED and not page.body.startswith(MARK):
            return self._check_feed(page)
        return None if page.status in GONE else self.examine(page).failure

    def read(self, dossier: Dossier) -> Reading:
        dossier = replace(dossier, pages=tuple(p for p in dossier.pages if p.role != SCREENSHOT))
        page = main_page(dossier)
        if page.status in GONE:
            return _gone(page, is_listed=len(dossier.pages) > 1)
        if self.definition.feed and not (self.definition.listing or page.body.startswith(MARK)):
            message = Message("It is no part of a feed. Import the feed's file, or crawl it again.")
            flaw = self._check_feed(page) or damaged("no_part", message).violation
            return Reading(violations=(flaw,))
        found = self.examine(page)
        origin = self._origin(dossier, page)
        # Dossiers wait in batches, and a parsed tree takes twenty times the page's size.
        page.memo.pop(self._memo, None)
        records, refused_keys, violations = [], [], list(found.violations)
        link = self.definition.roles.get("url") if found.is_of_several else None
        for (row, fields), checks in zip(found.rows, _cross_check_all(found, origin), strict=True):
            objections = (_within(row, violation) for violation in checks.values() if violation)
            flaws = _causes([*row.violations, *objections])
            if self.definition.login:
                flaws = flaws or _redacted(fields or {}, page)
            violations += flaws
            key = self._key(row)
            if fields and key is not None and not flaws:
                records.append(Record(key, fields, (page.id,), url=fields[link] if link else None))
            # The key on a wrong page is that of another record, which may be sound.
            elif key and flaws and flaws[0].diagnosis is not Diagnosis.IDENTITY:
                refused_keys.append(key)
        reading, part = gather(records, violations, refused_keys), found.document.part
        if part and part.is_start:
            message = Message(
                "Only the feed's first {count:,} rows were read.", count=len(part.rows)
            )
            return replace(reading, warnings=(damaged("first_rows", message).violation,))
        is_one_page = len(records) == len(found.rows) == 1 and not found.document.format
        note = unread_variants(found.rows[0][0]) if is_one_page else None
        return replace(reading, warnings=(note,)) if note else reading

    def examine(self, page: RawPage) -> Examination:
        """What the page holds by itself, before it is compared with its URL or its card."""
        if page.role == LISTING:
            return self._listing(page)
        if self._memo not in page.memo:
            page.memo[self._memo] = self._examiner.examine(page)
        found: Examination = page.memo[self._memo]
        return found

    def keys_by_row(self, part: RawPage) -> dict[str, list[str]]:
        """The keys that a feed's rows give, sound or not, by each row's place."""
        keys: dict[str, list[str]] = defaultdict(list)
        for row, _ in self.examine(part).rows:
            keys[row.where.partition(",")[0]] += filter(None, [self._key(row)])
        part.memo.pop(self._memo)
        return keys

    def explain(self, page: RawPage) -> list[ExplainedLine]:
        """Each field and check of the page's first refused record, or else of its first."""
        found = self.examine(page)
        lines = [ExplainedLine(v.field or v.check, None, v) for v in found.violations]
        lines = lines or [ExplainedLine("whole page")]
        if listing := found.listing:
            told = {"items": len(listing.cards), "next": listing.next, "total": listing.total}
            lines += [ExplainedLine(f"listing.{name}", value) for name, value in told.items()]
        if not found.rows:
            return lines
        number = next((n for n, (_, fields) in enumerate(found.rows) if fields is None), 0)
        row, _ = found.rows[number]
        for name in dict.fromkeys([*row.layout.fields, *(v.field for v in row.violations)]):
            flaws: list[Violation | None] = [v for v in row.violations if v.field == name]
            value = to_jsonable_python(row.values.get(name))
            lines += [ExplainedLine(name, value, flaw) for flaw in flaws or [None]]
        checks = _cross_check_all(found, self._origin(Dossier(page.url, (page,)), page))[number]
        return lines + [ExplainedLine(name, None, flaw) for name, flaw in checks.items()]

    @property
    def view(self) -> CatalogueView:
        return CatalogueView(self.definition)

    @property
    def field_names(self) -> list[str]:
        fields = self._examiner.model.model_fields
        return [field.alias or name for name, field in fields.items()]

    @property
    def record_model(self) -> type[BaseModel]:
        return self._examiner.model

    @property
    def roles(self) -> dict[str, str]:
        return self.definition.roles

    def parse_key(self, typed: str) -> str:
        return normalised(typed)

    @cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self.definition)

    def _check_feed(self, page: RawPage) -> Violation | None:
        from ekwscraper.reading.catalogue.feed import check_feed

        if FEED not in page.memo:
            page.memo[FEED] = bad_status(page) or check_feed(page, self.definition)
        found: Violation | None = page.memo[FEED]
        return found

    def _listing(self, page: RawPage) -> Examination:
        """A replay loads a listing anew with each of its items, so the memo would not help."""
        same = (page.id, page.url, page.encoding, page.status, page.headers.get(UNFINISHED))
        found = self._listings.pop(same, None) or self._examiner.examine(page)
        self._listings[same] = found
        if len(self._listings) > _LISTINGS_KEPT:
            del self._listings[next(iter(self._listings))]
        return found

    def _origin(self, dossier: Dossier, page: RawPage) -> Origin:
        url = dossier.subject if page.role else self.examine(page).document.address
        for other in dossier.pages:
            if other is not page and (listing := self.examine(other).listing):
                return Origin(url, listing, listing.cards.get(dossier.subject))
        return Origin(url)

    def _key(self, row: Extraction) -> str | None:
        parts = [row.values.get(name) for name in self.definition.key]
        is_read = row.values.keys() >= set(self.definition.key)
        return key_of(parts) if is_read else None


def main_page(dossier: Dossier) -> RawPage:
    """An item's own page, or the listing's if there is no other."""
    return min(dossier.pages, key=lambda page: page.role == LISTING)


def _gone(page: RawPage, is_listed: bool) -> Reading:
    if not is_listed:
        return Reading(not_found=True)
    message = Message(
        "The listing offers this item, but its page answers {status}.", status=page.status
    )
    violation = Violation(
        "listed_but_gone", Diagnosis.MISSING_PAGES, message, page=page.id, failure=Failure.FETCH
    )
    return Reading(violations=(violation,))


def _redacted(fields: Fields, page: RawPage) -> list[Violation]:
    message = Message("The value held the account's user name or password, which is never stored.")
    return [
        Violation("credential", Diagnosis.IMPLAUSIBLE_VALUES, message, name, name, page.id)
        for name, value in fields.items()
        if HIDDEN in str(value).upper()
    ]


def _within(row: Extraction, violation: Violation) -> Violation:
    return replace(violation, where=Message.join(", ", filter(None, (row.where, violation.where))))


def _cross_check_all(found: Examination, origin: Origin) -> list[Verdicts]:
    """A card, an address or the visible page tells of one variant only, so one must agree."""
    verdicts = [_cross_check(row, origin) for row, _ in found.rows]
    if len(found.items) != 1 or len(verdicts) == 1:
        return verdicts
    agreed = {name for checks in verdicts for name, objection in checks.items() if not objection}
    settled: Verdicts = dict.fromkeys(
        name for name in agreed if not _ABOUT_ONE_VARIANT.search(name)
    )
    # Its currency, tax and unit hold for them all.
    if objection := next(filter(None, (checks.get(TERMS) for checks in verdicts)), None):
        settled[TERMS] = objection
    return [checks | settled for checks in verdicts]


def _cross_check(row: Extraction, origin: Origin) -> Verdicts:
    checks = declared(row, origin)
    if row.document.part:
        return checks
    is_wrong_page = any(v and v.diagnosis is Diagnosis.IDENTITY for v in checks.values())
    return checks if is_wrong_page else checks | inferred(row, origin)


def _causes(violations: list[Violation]) -> list[Violation]:
    """Without their consequences: a wrong page, for one, makes every value look wrong."""
    for diagnosis in _PRECEDENCE:
        if causes := [v for v in violations if v.diagnosis is diagnosis]:
            return causes
    return violations
