"""What spiders and middlewares tell each other about a request."""

from dataclasses import dataclass
from typing import Literal

from scrapy import Request
from scrapy.exceptions import IgnoreRequest

from ekwscraper.reading.outcome import Violation
from ekwscraper.reading.page import RawPage

Endpoint = Literal["login", "listing", "item", "search"]


@dataclass
class Ask:
    """Travels with a request through its retries and redirects."""

    role: str
    endpoint: Endpoint = "item"
    checked: bool = True
    """Whether the source's page contract applies. It does not to a sitemap."""
    page: RawPage | None = None
    """The last answer, once it is stored."""
    attempts: int = 0

    def attach(self, request: Request) -> Request:
        request.meta["ekwscraper_ask"] = self
        return request

    @staticmethod
    def of(request: Request) -> "Ask":
        ask: Ask = request.meta.setdefault("ekwscraper_ask", Ask("page"))
        return ask


class Unfetched(IgnoreRequest):
    """Raise when one page cannot be had. The crawl goes on with the next subject."""

    def __init__(self, violation: Violation, page: RawPage | None = None) -> None:
        super().__init__(violation.check)
        self.violation, self.page = violation, page


class Stop(IgnoreRequest):
    """Raise when nothing more may be fetched. The run ends unpublished, and can resume."""

    def __init__(self, violation: Violation, source_failed: bool = True) -> None:
        """`source_failed` is false when we stop ourselves, as without permission."""
        super().__init__(violation.check)
        self.violation, self.source_failed = violation, source_failed
