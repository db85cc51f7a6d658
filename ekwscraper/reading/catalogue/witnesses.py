"""A site repeats itself. These are the comparisons that a definition declares with `same_as`."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ekwscraper.messages import Message
from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.document import placed
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec
from ekwscraper.reading.catalogue.listing import Card, ListingPage
from ekwscraper.reading.catalogue.nodes import Match
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.catalogue.urls import url_words, words
from ekwscraper.reading.outcome import Refusal, Violation
from ekwscraper.reading.refusals import changed, implausible, misidentified, quoted

CARD_MISMATCH = "card_mismatch"
"""The one violation that fetching both pages again may cure."""


@dataclass(frozen=True)
class Origin:
    """How a page was reached."""

    url: str | None
    """What was asked for. A saved page may not say."""
    listing: ListingPage | None = None
    card: Card | None = None


Verdicts = dict[str, Violation | None]
"""By the name of each witness that was heard: its objection, if it has one."""


def declared(extraction: Extraction, origin: Origin) -> Verdicts:
    verdicts: Verdicts = {}
    for name, spec in extraction.layout.fields.items():
        for witness in spec.same_as if name in extraction.values else ():
            try:
                if _hear(extraction, origin, name, spec, witness):
                    verdicts[f"{name} same as {witness}"] = None
            except Refusal as refusal:
                verdicts[f"{name} same as {witness}"] = placed(refusal, extraction.document, name)
    return verdicts


def mismatch(check: str, message: str, spec: FieldSpec, is_key: bool) -> Refusal:
    """Another name or key is another product. Another number is a wrong value."""
    return (misidentified if is_key or spec.kind == "text" else implausible)(check, message)


def _hear(extraction: Extraction, origin: Origin, name: str, spec: FieldSpec, witness: str) -> bool:
    """Whether the witness was there to be heard. Raises Refusal if it objects."""
    value, converter = extraction.values[name], extraction.converter
    kind, _, rest = witness.partition(" ")
    if kind == "url":
        if origin.url and value is not None and words(str(value)) not in url_words(origin.url):
            message = Message(
                "The page shows {value}, which is not in its URL {url}.",
                value=quoted(value),
                url=origin.url,
            )
            raise misidentified("url_mismatch", message)
        return origin.url is not None
    if kind in ("lowest", "count"):
        return _sum_up(extraction, value, kind, rest)
    who: str
    if kind == "listing":
        if not (origin.listing and origin.card):
            return False
        check, who, matches = CARD_MISMATCH, Message("its card"), origin.card.select(rest)
        converter = Converter(extraction.definition, origin.listing.document)
    elif kind == "schema":
        check, who, matches = (
            "markup_mismatch",
            Message("its markup"),
            extraction.marked_up_as(spec, rest),
        )
    else:
        is_own = extraction.layout.each or rest.startswith("::") or extraction.document.format
        scope = extraction.scope if is_own else extraction.document.root
        check, who, matches = "page_mismatch", rest, select(rest, scope)
    if not matches and value is not None:
        raise changed(
            "witness_missing", Message("Nothing matches the witness {witness}.", witness=witness)
        )
    for match in matches:
        if not _agrees(value, said := _read(converter, match, spec)):
            message = Message(
                "The page gives {value}, but {who} gives {said}.",
                value=quoted(value),
                who=who,
                said=quoted(said),
            )
            raise mismatch(check, message, spec, name in extraction.definition.key)
    return True


def _read(converter: Converter, match: Match, spec: FieldSpec) -> Any:
    """A witness is read like the field. It may also give the value without the words around."""
    try:
        return converter.one(match, spec)
    except Refusal as refusal:
        if match.shown and not (spec.pattern or spec.process):
            raise
        # A meta tag should write 1316.50, but themes fill it as they fill the page.
        is_of_the_page = match.shown or refusal.violation.check == "number_format"
        try:
            return converter.one(match._replace(shown=is_of_the_page), spec.bare)
        except Refusal:
            raise refusal from None


def _agrees(value: Any, said: Any) -> bool:
    if not (isinstance(value, str) and isinstance(said, str)):
        return bool(value == said)
    start = said.removesuffix("...").removesuffix("…").rstrip()
    shortened = bool(start) and start != said and value.casefold().startswith(start.casefold())
    return shortened or value.casefold() == said.casefold()


def _sum_up(extraction: Extraction, value: Any, kind: str, path: str) -> bool:
    name, _, part = path.partition(".")
    if name not in extraction.values or not isinstance(value, int | Decimal):
        return False
    rows = extraction.values[name] or []
    if kind == "count":
        said: Any = len(rows)
    else:
        numbers = [row[part] for row in rows if isinstance(row.get(part), int | Decimal)]
        if not numbers or any(part not in row for row in rows):
            return False
        said = min(numbers)
    if value != said:
        raise implausible(
            "rows_mismatch",
            Message(
                "The page gives {value}, but {kind} {path} is {said}.",
                value=value,
                kind=kind,
                path=path,
                said=said,
            ),
        )
    return True
