"""What spiders and middlewares tell each other about a request."""

from dataclasses import dataclass

from scrapy import Request

from ekwscraper.hosts import Site
from ekwscraper.politeness.gate import Errand
from ekwscraper.politeness.limits import Endpoint
from ekwscraper.politeness.proxies import Proxy
from ekwscraper.politeness.refusals import Stop, Unfetched
from ekwscraper.politeness.throttle import Turn
from ekwscraper.reading.page import RawPage

__all__ = ["Ask", "Endpoint", "Stop", "Unfetched"]


@dataclass
class Ask:
    """Travels with a request through its retries and redirects."""

    role: str
    endpoint: Endpoint = "item"
    checked: bool = True
    """Whether the source's page contract applies. It does not to a sitemap."""
    errand: Errand = "data"
    page: RawPage | None = None
    """The last answer, once it is stored."""
    attempts: int = 0
    """Those that got no usable answer."""
    is_lone: bool = False
    """Another page has answered between two of them."""
    wrong_pages: int = 0
    first: Request | None = None
    """The request as the spider made it, once it has been redirected."""
    site: Site | None = None
    proxy: Proxy | None = None
    turn: Turn | None = None

    def attach(self, request: Request) -> Request:
        request.meta["ekwscraper_ask"] = self
        return request

    @staticmethod
    def of(request: Request) -> "Ask":
        ask: Ask | None = request.meta.get("ekwscraper_ask")
        if ask is None:
            (ask := Ask("page")).attach(request)
        return ask
