"""robots.txt, closed whenever the site has not clearly said what it allows."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import urlsplit

from protego import Protego

from ekwscraper import __version__
from ekwscraper.hosts import Site, site_of
from ekwscraper.politeness.identity import PRODUCT
from ekwscraper.politeness.refusals import Stop, Unfetched, not_permitted
from ekwscraper.reading.blocks import recognise
from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from ekwscraper.reading.page import RawPage

REFRESH_SECONDS = 24 * 3600
AGENT = f"{PRODUCT}/{__version__}"
"""An owner may copy it from the log, version and all. The contact must match no group."""
_FOREIGN_LINE = re.compile(r"(?im)^[ \t]*(?!#|sitemap:)\S")


def shut_out(page: RawPage) -> Violation | None:
    """Whether the answer is a block or an outage, and so says nothing of the site's rules."""
    sign = recognise(page) if _FOREIGN_LINE.search(page.text) else None
    if sign and sign.diagnosis in (Diagnosis.BLOCKED, Diagnosis.UNAVAILABLE):
        return sign
    refused = page.status in (401, 403, 429, 451)
    if not refused and page.status // 100 in (2, 4):
        return None
    diagnosis = Diagnosis.BLOCKED if refused else Diagnosis.UNAVAILABLE
    message = f"The answer was HTTP {page.status}."
    return Violation("status", diagnosis, message, page=page.id, failure=Failure.FETCH)


class Rules:
    def __init__(self, text: str, now: float) -> None:
        self._parsed = Protego.parse(text)
        self.expires = now + REFRESH_SECONDS
        self.sitemaps = list(self._parsed.sitemaps)
        rate = self._parsed.request_rate(AGENT)
        spacing = rate.seconds / rate.requests if rate and rate.requests else 0
        self.delay = max(0, self._parsed.crawl_delay(AGENT) or 0, spacing)

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, AGENT)


class Robots:
    """Each site's rules, fetched once in a run and again after a day."""

    def __init__(
        self,
        fetch: Callable[[str], Awaitable[RawPage]],
        overridden: bool,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._fetch, self._overridden, self._clock = fetch, overridden, clock
        self._known: dict[Site | None, Rules] = {}
        self._fetching: dict[Site | None, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def rules(self, url: str) -> Rules:
        """Raises Stop if they cannot be had."""
        site = site_of(url)
        async with self._fetching[site]:
            if site not in self._known or self._known[site].expires <= self._clock():
                parts = urlsplit(url)
                text = await self._text(f"{parts.scheme}://{parts.netloc}/robots.txt")
                self._known[site] = Rules(text, self._clock())
        return self._known[site]

    async def check(self, url: str) -> Rules:
        """Raises Unfetched for a disallowed URL."""
        rules = await self.rules(url)
        if not (self._overridden or rules.allow(url)):
            raise Unfetched(not_permitted("robots", f"robots.txt disallows {url}."))
        return rules

    async def _text(self, url: str) -> str:
        try:
            page = await self._fetch(url)
        except Unfetched as failure:
            cause = failure.violation
            if self._overridden:
                return ""
            message = f"Nothing is fetched while {url} cannot be read. {cause.message}"
            violation = replace(cause, check="robots_unreadable", message=message)
            raise Stop(violation, cause.diagnosis is not Diagnosis.NOT_PERMITTED) from None
        return page.text if page.status < 300 else ""
