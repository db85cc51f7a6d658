"""Reads a notice, or a saved listing of them, into records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Literal

from ekwscraper.reading.definition import Definition
from ekwscraper.reading.outcome import Diagnosis, Failure, Fields, Reading, Record, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.source import Dossier, Source
from ekwscraper.sources.notices import model
from ekwscraper.sources.notices.amounts import MONEY, PRICE
from ekwscraper.sources.notices.document import Notice, examine
from ekwscraper.sources.notices.findings import Finding
from ekwscraper.sources.notices.lots import Division, Lot, read_lots
from ekwscraper.sources.notices.portal import Card, Listing, portal_key
from ekwscraper.sources.notices.privacy import without_names
from ekwscraper.sources.notices.registers import find_registers
from ekwscraper.sources.notices.view import NoticeView

LISTING = "listing"
GONE = (404, 410)
HEADLINE_CHARS = 500

_CASE = re.compile(r"\bG?Kmp?\.?\s*(\d+\s*/\s*\d+)", re.I)
_CANCELLED = re.compile(
    "(?:licytacja|przetarg)(?:została?|zostaje)?odwołan|odwołani[eu](?:[ivx]+|pierwsz..|drugi..|\\w+ego)?"
    "(?:przetargu|licytacji)|odwołuje|unieważnieni[eu]przetargu"
)
_STAMPED = re.compile("(?<!ZOSTAĆ)(?<!BYĆ)(?<!ZOSTANIE)ODWOŁAN[AY](?!CH)")


class Notices(Source[Definition]):
    # A notice that leaves a listing is still a fact about its property, so no crawl is a sample.
    lookup = True

    @property
    def field_names(self) -> list[str]:
        return list(model.Notice.model_fields)

    @property
    def view(self) -> NoticeView:
        return NoticeView()

    def place(self, page: RawPage) -> str | Violation:
        match examine(page):
            case Notice() as notice:
                return key_of(notice.address) if notice.address else f"notice-{notice.digest}"
            case Listing():
                return f"{LISTING}-{page.id[:12]}"
            case violation:
                return violation

    def check(self, page: RawPage) -> Violation | None:
        found = None if page.status in GONE else examine(page)
        return found if isinstance(found, Violation) and found.failure is Failure.FETCH else None

    def read(self, dossier: Dossier) -> Reading:
        own = [page for page in dossier.pages if page.role != LISTING] or dossier.pages
        page = max(own, key=lambda page: page.time)
        if page.status in GONE:
            return Reading(not_found=True)
        match examine(page):
            case Violation() as violation:
                return Reading(violations=(violation,), doubted=(dossier.subject,))
            case Listing() as listing if dossier.subject.startswith(LISTING):
                return _read_listing(page, listing)
            case Listing():
                return Reading(not_found=True)  # The portal sent us back to its list.
            case notice:
                return _read_notice(dossier, page, notice)

    def mentions(self, fields: Fields) -> list[tuple[str, str, str]]:
        role = (
            "property in an auction"
            if fields["kind"] == "bailiff_auction"
            else "property in a tender"
        )
        return [("ekw", number, role) for number in fields["register_numbers"]]

    def prose(self, page: RawPage) -> str:
        notice = examine(page)
        return without_names(notice.text) if isinstance(notice, Notice) else ""


def key_of(url: str) -> str:
    return portal_key(url) or f"notice-{sha256(url.encode()).hexdigest()[:12]}"


def _read_notice(dossier: Dossier, page: RawPage, notice: Notice) -> Reading:
    card, pages = "", [page.id]
    for other in dossier.pages:
        if other.role == LISTING and page.role and isinstance(listing := examine(other), Listing):
            card = next((c.text for c in listing.cards if c.key == dossier.subject), "")
            pages.append(other.id)
    lots, registers = read_lots(notice.division, card), list(find_registers(notice.text))
    if not registers and not any(lot.values for lot in lots):
        message = "It gives no register number, price or date. If it links to a PDF, import that."
        empty = Violation("no_values", Diagnosis.LAYOUT_CHANGED, message, page=page.id)
        return Reading(violations=(empty,), doubted=(dossier.subject,))
    case = _CASE.search(notice.text)
    is_bailiffs = (
        re.search("komorni[kc]", notice.text[: 2 * HEADLINE_CHARS], re.I) or notice.address
    )
    fields = model.Notice(
        id=dossier.subject,
        kind="bailiff_auction" if is_bailiffs else "tender",
        state=_state(notice.text),
        url=notice.address or (page.url if page.url.startswith("http") else None),
        case_number=" ".join(case[0].split()) if case and is_bailiffs else None,
        register_numbers=_numbers(registers, True),
        invalid_register_numbers=_numbers(registers, False),
        lots=[_lot(lot) for lot in lots],
    )
    warnings = [
        Violation(
            "check_digit",
            Diagnosis.IDENTITY,
            f"{doubt} It is kept as written, and linked to nothing.",
            page.file or "",
            page=page.id,
        )
        for doubt in dict.fromkeys(register.doubt for register in registers if register.doubt)
    ]
    violations = [*_doubts(page, lots), *_scans(page, notice)]
    return Reading((_record(fields, pages, violations),), tuple(violations), tuple(warnings))


def _read_listing(page: RawPage, listing: Listing) -> Reading:
    """A card has a key of its own, so that it can never replace the notice that it points to."""
    readings = [_read_card(page, card) for card in listing.cards]
    return Reading(
        tuple(record for reading in readings for record in reading.records),
        tuple(violation for reading in readings for violation in reading.violations),
        not_found=not listing.cards,
    )


def _read_card(page: RawPage, card: Card) -> Reading:
    (lot,) = read_lots(Division([""]), card.text)
    if not lot.values:
        message = f"The card of {card.key} shows neither a date nor a price."
        return Reading(
            violations=(Violation("card", Diagnosis.LAYOUT_CHANGED, message, page=page.id),)
        )
    fields = model.Notice(
        id=f"{card.key}-listed",
        kind="bailiff_auction",
        state="listed",
        url=card.url,
        case_number=None,
        register_numbers=[],
        invalid_register_numbers=[],
        lots=[_lot(lot)],
    )
    violations = [replace(doubt, where=card.key) for doubt in _doubts(page, [lot])]
    return Reading((_record(fields, [page.id], violations),), tuple(violations))


def _record(notice: model.Notice, pages: list[str], violations: list[Violation]) -> Record:
    lacks = tuple(dict.fromkeys(violation.field for violation in violations))
    return Record(notice.id, notice.model_dump(), tuple(pages), incomplete=lacks)


def _lot(lot: Lot) -> model.Lot:
    trusted = {name: finding for name, finding in lot.values.items() if finding.is_trusted}
    cited = {str(r.value): r for r in reversed(lot.registers)}
    return model.Lot(
        register_numbers=_numbers(lot.registers, True),
        invalid_register_numbers=_numbers(lot.registers, False),
        **{name: finding.value for name, finding in trusted.items()},
        vat=lot.vat if PRICE in trusted else None,
        currency="PLN" if trusted.keys() & MONEY else None,
        withheld=[name for name in lot.values if name not in trusted],
        evidence={
            name: model.Evidence(
                label=finding.label,
                passage=finding.passage,
                confidence=finding.confidence / 100,
                witnesses=list(finding.witnesses),
            )
            for name, finding in (trusted | dict(sorted(cited.items()))).items()
        },
    )


def _numbers(registers: Sequence[Finding], valid: bool) -> list[str]:
    return list(dict.fromkeys(str(r.value) for r in registers if r.is_trusted is valid))


def _doubts(page: RawPage, lots: list[Lot]) -> Iterator[Violation]:
    for number, lot in enumerate(lots, 1):
        for name, finding in lot.values.items():
            if not finding.is_trusted:
                message = (
                    f"{name} is withheld, at confidence {finding.confidence / 100:.2f}. "
                    f"{finding.doubt} Passage: {finding.passage!r}."
                )
                where = ", ".join(filter(None, (page.file, f"lot {number}")))
                yield Violation(
                    "low_confidence", Diagnosis.IMPLAUSIBLE_VALUES, message, where, name, page.id
                )


def _scans(page: RawPage, notice: Notice) -> Iterator[Violation]:
    if notice.scanned_sheets:
        message = (
            f"{notice.scanned_sheets} of the PDF's sheets have no text layer, and were not read."
        )
        yield Violation(
            "no_text_layer",
            Diagnosis.INCOMPLETE_PAGE,
            message,
            page.file or "",
            "scanned_sheets",
            page.id,
        )


def _state(text: str) -> Literal["announced", "cancelled", "result"]:
    """Every tender reserves the right to cancel, so only a headline or a stamp counts."""
    letters = "".join(text.split())  # Headlines are often spaced out.
    headline = re.split("ogłasza|odbędzie|zastrzega|może", letters[:HEADLINE_CHARS].lower())[0]
    if _CANCELLED.search(headline) or _STAMPED.search(letters):
        return "cancelled"
    return "result" if re.search("informacj[ae]owynik", headline) else "announced"
