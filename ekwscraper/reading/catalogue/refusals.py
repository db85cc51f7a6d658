"""The ways in which a catalogue's page is refused."""

from dataclasses import replace

from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.outcome import Diagnosis, Refusal, Violation

_QUOTED_LENGTH = 80


def unfilled(message: str) -> Refusal:
    return Refusal(Violation("unfilled", Diagnosis.INCOMPLETE_PAGE, message))


def placed(refusal: Refusal, document: Document, field: str, where: str = "") -> Violation:
    return replace(refusal.violation, field=field, where=where or field, page=document.page.id)


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return repr(text if len(text) <= _QUOTED_LENGTH else f"{text[:_QUOTED_LENGTH]}…")
