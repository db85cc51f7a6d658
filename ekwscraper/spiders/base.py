"""The spider that every source extends with its own `navigate`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from math import isfinite
from typing import Any, ClassVar, TypeVar, TypeVarTuple
from urllib.parse import urlsplit

from scrapy import Request, Spider

from ekwscraper.errors import UserError
from ekwscraper.hosts import origin_of
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import AnySource
from ekwscraper.runs.case import Case
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.spiders.fetching import Ask, Endpoint, Stop, Unfetched

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class SourceSpider(Spider):
    source: AnySource
    """Set by the loader."""
    opened: OpenRun
    """Set when the run opens. Its methods use the store, so call them through `offload`."""
    accepts: ClassVar[frozenset[str]] = frozenset()
    """The spider's own `-a` arguments. They arrive in `arguments`."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        # Scrapyd adds arguments of its own, such as _job.
        given = {name: str(value) for name, value in arguments.items() if name[:1] != "_"}
        known = {"base_url", "rate", *self.accepts, *self.source.options}
        if unknown := sorted(given.keys() - known):
            names = ", ".join(sorted(known))
            raise UserError(f"{self.name} has no argument {unknown[0]!r}. It takes: {names}.")
        self.base_url = _base_url(given.pop("base_url", self.source.definition.base_url))
        self.rate = _rate(given.pop("rate")) if "rate" in given else None
        self.arguments = {name: given.pop(name) for name in self.accepts & given.keys()}
        self.options = self.source.parse_options(given)
        self.expected = 0
        self.navigated = False
        self.error: BaseException | None = None
        self._store_thread = ThreadPoolExecutor(1, "store")

    def navigate(self) -> AsyncIterator[Case]:
        """Fetch pages, and yield one case for each subject."""
        raise NotImplementedError

    def scope_parts(self) -> Iterable[str]:
        """What the arguments ask for; a spider with a list gives its keys, not the file name."""
        return (f"{name}={value}" for name, value in self.arguments.items())

    @property
    def scope(self) -> str:
        options = (f"{name}={value}" for name, value in self.options.items())
        # A stand-in gets a new port each time, and is still the same site.
        parts = urlsplit(self.base_url)
        site = f"loopback{parts.path}" if origin_of(self.base_url) == "loopback" else self.base_url
        asked = "\n".join([site, *sorted([*options, *self.scope_parts()])])
        return sha256(asked.encode()).hexdigest()[:16]

    async def start(self) -> AsyncIterator[Any]:
        try:
            async for case in self.navigate():
                yield case
            self.navigated = True
        except Stop as stop:
            self.opened.stop, self.opened.source_failed = stop.violation, stop.source_failed
        except Unfetched as failure:
            self.opened.stop, self.opened.source_failed = failure.violation, True
        except Exception as error:
            self.error = self.error or error
        # Scrapy would notice only at its five-second heartbeat that the last item is through.
        await self.pipelines_idle()

    async def pipelines_idle(self) -> None:
        slot = self.crawler.engine.scraper.slot
        while slot and not slot.is_idle():
            await asyncio.sleep(0.005)

    async def fetch(
        self, request: Request | str, role: str, endpoint: Endpoint = "item", checked: bool = True
    ) -> RawPage:
        """A stored page that is no fetch failure. Raises Unfetched, after retries, or Stop."""
        if self.error:
            raise self.error
        ask = Ask(role, endpoint, checked)
        request = Request(request) if isinstance(request, str) else request
        await self.crawler.engine.download_async(ask.attach(request))
        if ask.page is None:
            raise RuntimeError("The raw archive middleware is switched off.")
        return ask.page

    async def expect(self, subjects: Iterable[str]) -> None:
        """Announce subjects before fetching them: one that gets no case is then unfetched."""
        new = list(subjects)
        self.expected += len(new)
        await self.offload(self.opened.expect, new)

    async def recall(self, subject: str) -> tuple[RawPage, ...]:
        """The subject's pages if this run already fetched them before it was interrupted."""
        if subject not in self.opened.reusable:
            return ()
        return await self.offload(self.opened.recall, subject)

    def case(self, subject: str, pages: Iterable[RawPage]) -> Case:
        return Case(Dossier(subject, tuple(pages), self.options))

    def unfetched(self, subject: str, failure: Unfetched, pages: Iterable[RawPage] = ()) -> Case:
        """`pages` are those that came before the failure."""
        arrived = (*pages, failure.page) if failure.page else ()
        return Case.failed(Dossier(subject, arrived, self.options), failure.violation)

    def offload(self, work: Callable[[*Ts], T], *arguments: *Ts) -> asyncio.Future[T]:
        """Run store work off the event loop, in the order that it was asked for."""
        return asyncio.get_running_loop().run_in_executor(self._store_thread, work, *arguments)

    def await_store(self) -> None:
        self._store_thread.shutdown()


def _base_url(url: str | None) -> str:
    try:
        parts = urlsplit(url or "")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl().rstrip("/")
    except ValueError:
        pass
    if url is None:
        raise UserError("This source names no site. Add -a base_url=https://HOST.")
    raise UserError("base_url must be a URL that starts with http:// or https://.")


def _rate(text: str) -> float:
    try:
        if isfinite(rate := float(text)) and rate > 0:
            return rate
    except ValueError:
        pass
    raise UserError(f"rate must be a positive number of requests a second, not {text!r}.")
