from datetime import UTC, datetime

from ekwscraper.reading.page import RawPage, declared_encoding
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import build_source

SITE = "http://shop.test"


def source(definition):
    return build_source("test", definition.encode(), "test.yaml")


def page(html, path=None, role=None, status=200):
    body = html if isinstance(html, bytes) else html.encode()
    url = SITE + path if path else "file:///saved.html"
    return RawPage(url, body, datetime.now(UTC), declared_encoding(None, body), role, status)


def read(definition, html):
    saved = page(html)
    return source(definition).read(Dossier(saved.url, (saved,)))


def outcome(reading):
    """The one record's fields, or the first violation as "check diagnosis"."""
    if reading.violations:
        return f"{reading.violations[0].check} {reading.violations[0].diagnosis}"
    (record,) = reading.records
    return record.fields
