"""Reads one page by itself: as a listing, as records, or as a failed fetch."""

from dataclasses import dataclass, field

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ekwscraper.messages import N_, Message
from ekwscraper.reading import blocks, values
from ekwscraper.reading.catalogue import contract
from ekwscraper.reading.catalogue.contract import failure, not_the_page, unmet_term
from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.data import content, is_data
from ekwscraper.reading.catalogue.data_guard import guard_data
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.catalogue.document import Document, placed
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.guard import guard
from ekwscraper.reading.catalogue.items import feed_items, page_items, variants
from ekwscraper.reading.catalogue.listing import ListingPage
from ekwscraper.reading.catalogue.model import record_model
from ekwscraper.reading.catalogue.nodes import Node
from ekwscraper.reading.catalogue.sections import Layout, Listing
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.outcome import Failure, Fields, Refusal, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.refusals import changed, implausible, quoted, unmatched

ITEM, LISTING, SCREENSHOT = "item", "listing", "screenshot"
GONE = (404, 410)

_LIMITS = ("min_length", "max_length", "gt", "ge", "le")
_BOUNDS = {
    "too_short": N_("There are {count} items, and should be at least {limit}."),
    "too_long": N_("There are {count} items, and should be at most {limit}."),
    "string_too_short": N_("{text} should have at least {limit} characters."),
    "string_too_long": N_("{text} should have at most {limit} characters."),
    "greater_than": N_("{text} should be greater than {limit}."),
    "greater_than_equal": N_("{text} should be greater than or equal to {limit}."),
    "less_than_equal": N_("{text} should be less than or equal to {limit}."),
}
"""By the type of pydantic's error."""


@dataclass
class Examination:
    document: Document
    layout: str | None = None
    """The name of the layout that fits best. A listing of cards has none."""
    rows: list[tuple[Extraction, Fields | None]] = field(default_factory=list)
    """Each record's extraction and, if that is sound, its fields."""
    items: list[str] = field(default_factory=list)
    """What tells apart the items that the records were read from. One may have variants."""
    violations: list[Violation] = field(default_factory=list)
    """Those of the page as a whole."""
    listing: ListingPage | None = None

    @property
    def failure(self) -> Violation | None:
        return next((v for v in self.violations if v.failure is not Failure.READING), None)

    @property
    def is_of_several(self) -> bool:
        """Whether the page's own address is not that of its records."""
        return bool(self.document.format or (self.rows and self.rows[0][0].layout.each))

    @property
    def flaws(self) -> int:
        return len(self.violations) + sum(len(row.violations) for row, _ in self.rows)

    @property
    def values_read(self) -> int:
        return sum(bool(value) for row, _ in self.rows for value in row.values.values())


class Examiner:
    def __init__(self, definition: CatalogueDefinition) -> None:
        self.definition = definition
        self.model: type[BaseModel] = record_model(definition)

    def examine(self, page: RawPage) -> Examination:
        document = Document(page, self.definition.encoding)
        if flaw := self._not_for_reading(document):
            return Examination(document, violations=[flaw])
        if document.part:
            return self._records(document)
        listing = self.definition.listing
        if listing and page.role == LISTING:
            found = self._listing(listing, document)
        else:
            found = self._records(document)
            is_in_json = found.values_read and is_data(found.rows[0][0].scope)
            if found.flaws and not (is_in_json or self._shows_its_fields(document)):
                found = self._without_fields(found, listing)
        if found.failure:
            return found
        flaw = None if document.format else blocks.cut_off(document.page)
        flaw = flaw or values.check_encoding(document.page)
        if not flaw and found.rows and "end_tags" not in self.definition.distrust:
            flaw = contract.left_open(document, _containers(found.rows[-1][0]))
        return Examination(document, violations=[flaw], listing=found.listing) if flaw else found

    def _not_for_reading(self, document: Document) -> Violation | None:
        page, login = document.page, self.definition.login
        if page.body.startswith(b"%PDF-"):
            message = Message("It is a PDF, and a catalogue is read from HTML.")
            return failure(document, "pdf", message)
        return (
            (contract.logged_out(login, document) if login and not document.part else None)
            or contract.bad_status(page)
            or (failure(document, "cut_off", document.flaw) if document.flaw else None)
            or contract.half_drawn(self.definition.browser.steps(page.role), document)
        )

    def _listing(self, listing: Listing, document: Document) -> Examination:
        page = ListingPage(listing, document)
        if broken := unmet_term(listing, document):
            return Examination(document, violations=[broken])
        found = Examination(document) if listing.items else self._records(document)
        count = len(page.cards) if listing.items else len(found.items)
        if page.is_empty and not count:
            return Examination(document, listing=page)
        if not count and (other := not_the_page(document)):
            return Examination(document, violations=[other])
        if listing.items and not count and not page.violations:
            found.violations.append(placed(unmatched(listing.items), document, "listing.items"))
        if shortfall := self._shortfall(page, count):
            return Examination(document, violations=[failure(document, "too_few_items", shortfall)])
        if self._is_endless(page):
            page.next = None  # Such a link is for search engines, and leads to what is here.
        found.listing = page
        found.violations += page.violations
        return found

    def _shortfall(self, page: ListingPage, count: int) -> str | None:
        """What shows that a listing's page should have more items."""
        least, last = page.listing.min_items, page.listing.last
        if 0 < count < least and page.is_followed(count):
            template = N_("The page has {count} items, and should have at least {limit}.")
            return Message(template, count=count, limit=least)
        is_short = count < (page.total or 0) or (last and not page.is_last)
        if not (is_short and self._is_endless(page)):
            return None
        if page.total:
            template = N_("The list has {count} items, and announces {total}.")
            return Message(template, count=count, total=page.total)
        return Message("The list has {count} items, and lacks {place}.", count=count, place=last)

    def _is_endless(self, page: ListingPage) -> bool:
        return self.definition.has_endless_listing and bool(page.document.page.role)

    def _without_fields(self, found: Examination, listing: Listing | None) -> Examination:
        """A page without a record's fields is a listing, no page at all, or a redesign."""
        document = found.document
        if found.failure:
            return found
        if listing and listing.items:
            page = ListingPage(listing, document)
            if page.is_unmistakable:
                if document.page.role is None:
                    return self._listing(listing, document)
                message = Message("A listing came in place of the item's page.")
                flaw = failure(document, "soft_404", message, "not_found")
                return Examination(document, violations=[flaw])
        other = not_the_page(document)
        return Examination(document, violations=[other]) if other else found

    def _records(self, document: Document) -> Examination:
        attempts = []
        for name, layout in self.definition.all_layouts.items():
            attempts.append(attempt := self._attempt(document, name, layout))
            if not attempt.flaws:
                return attempt
        return max(attempts, key=lambda attempt: (attempt.values_read, -attempt.flaws))

    def _attempt(self, document: Document, name: str, layout: Layout) -> Examination:
        found = Examination(document, name)
        if not document.part and (broken := unmet_term(layout, document)):
            found.violations.append(broken)
            return found
        converter = Converter(self.definition, document)
        items = feed_items if document.part else page_items
        for where, item in items(layout, document, found.violations):
            first = len(found.rows)
            for place, scope, variant in variants(layout, document, item, where):
                row = Extraction(converter, layout, scope, place, variant)
                if not document.format:
                    guard(row)
                if is_data(scope):
                    guard_data(row)
                found.rows.append((row, self._validated(row)))
            found.items.append(self._identity(item, found.rows[first][0]) if layout.each else "")
        return found

    def _identity(self, item: Node, row: Extraction) -> str:
        """An API may repeat an item with another time stamp, so its key comes first."""
        key = [row.values.get(name) for name in self.definition.key]
        return repr(key) if is_data(item) and None not in key else content(item)

    def _validated(self, row: Extraction) -> Fields | None:
        currency = self.definition.main_currency
        try:
            record = self.model.model_validate(
                row.values | {"currency": currency} if currency else row.values
            )
        except ValidationError as error:
            # A value that is missing here was refused already; one of a union fails once a member.
            errors = {_field(e, row): e for e in error.errors()[::-1] if e["type"] != "missing"}
            for name, details in reversed(errors.items()):
                row.refuse(_out_of_bounds(details), name)
            return None
        return None if row.violations else record.model_dump(mode="json")

    def _shows_its_fields(self, document: Document) -> bool:
        """Whether half of some layout's required fields are on the page, wherever."""
        for layout in self.definition.all_layouts.values():
            required = [s.selector for s in layout.fields.values() if s.selector and not s.optional]
            matches = [select(selector, document.root) for selector in required]
            plausible = [found for found in matches if layout.each or len(found) <= 2]
            if 2 * sum(any(m.text for m in found) for found in plausible) > len(required):
                return True
        return False


def _containers(row: Extraction) -> set[str]:
    """The kinds of element that hold the data, and that HTML requires to be closed."""
    tags = {row.scope.tag or ""} & {"article", "section", "main"}
    return tags | {"table"} if row.tables else tags


def _field(error: ErrorDetails, row: Extraction) -> str:
    name, *rest = error["loc"]
    parts = row.layout.fields[str(name)].parts
    return ".".join([str(name), *(str(part) for part in rest if part in parts)])


def _out_of_bounds(error: ErrorDetails) -> Refusal:
    kind, given = error["type"], error["input"]
    if kind not in _BOUNDS:
        return implausible("bounds", Message("{text} does not suit the field.", text=quoted(given)))
    limit = next(error["ctx"][name] for name in _LIMITS if name in error["ctx"])
    if kind in ("too_short", "too_long"):
        return changed("count", Message(_BOUNDS[kind], count=len(given), limit=limit))
    return implausible("bounds", Message(_BOUNDS[kind], text=quoted(given), limit=limit))
