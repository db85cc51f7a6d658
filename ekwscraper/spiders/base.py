"""The spider that every source extends with its own `navigate`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from hashlib import sha256
from math import isfinite
from typing import Any, ClassVar, TypeVar, TypeVarTuple
from urllib.parse import urlsplit

from scrapy import Request, Spider

from ekwscraper.durations import parse_duration
from ekwscraper.errors import UserError
from ekwscraper.hosts import origin_of, site_of
from ekwscraper.politeness.conduct import Conduct
from ekwscraper.politeness.gate import Errand
from ekwscraper.politeness.refusals import no_answer, not_permitted
from ekwscraper.reading.limits import MAX_URLS
from ekwscraper.reading.outcome import Diagnosis
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import AnySource
from ekwscraper.runs.case import Case
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.spiders.canaries import check_canaries
from ekwscraper.spiders.fetching import Ask, Endpoint, Stop, Unfetched
from ekwscraper.spiders.max_age import spare
from ekwscraper.spiders.tuning import tuning_of
from ekwscraper.store import Store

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
        known |= {"max_age"} if self.source.lookup else set()
        if unknown := sorted(given.keys() - known):
            names = ", ".join(sorted(known))
            raise UserError(f"{self.name} has no argument {unknown[0]!r}. It takes: {names}.")
        self.base_url = _base_url(given.pop("base_url", self.source.definition.base_url))
        self.rate = _rate(given.pop("rate")) if "rate" in given else None
        age = given.pop("max_age", None)
        self.max_age = None if age is None else parse_duration(age, "max_age")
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

    @property
    def store(self) -> Store:
        return self.opened.store

    @cached_property
    def conduct(self) -> Conduct:
        """The gate, robots.txt, the budget, the breaker and the proxies. Raises Stop."""
        return Conduct(self, tuning_of(self.settings))

    async def start(self) -> AsyncIterator[Any]:
        self._close_when_idle()
        try:
            await self.conduct.begin()
            await check_canaries(self)
            async for case in self.navigate():
                yield case
                if self.conduct.breaker.is_wary:
                    await self.pipelines_idle()
            self.navigated = True
        except Stop as stop:
            self.opened.stop, self.opened.source_failed = stop.violation, stop.source_failed
        except Unfetched as failure:
            self.opened.stop, self.opened.source_failed = failure.violation, True
        except Exception as error:
            self.error = self.error or error
        # Scrapy would notice only at its five-second heartbeat that the last item is through.
        await self.pipelines_idle()
        if self.opened.stop and self.opened.source_failed:
            try:
                await self.conduct.stopped_by(self.opened.stop)
            except Exception as error:
                self.error = self.error or error

    def _close_when_idle(self) -> None:
        """After Ctrl-C, Scrapy waits for the items from `start`, but never sees them finish."""
        slot = self.crawler.engine.scraper.slot
        if not (slot and slot.closing and slot.is_idle()):
            asyncio.get_running_loop().call_later(0.1, self._close_when_idle)
        elif not slot.closing.called:
            slot.closing.callback(self)

    async def pipelines_idle(self) -> None:
        slot = self.crawler.engine.scraper.slot
        while slot and not slot.is_idle():
            await asyncio.sleep(0.005)

    async def fetch(
        self, request: Request | str, role: str, endpoint: Endpoint = "item", checked: bool = True
    ) -> RawPage:
        """A stored page that is no fetch failure. Raises Unfetched, after retries, or Stop."""
        return await self._download(request, Ask(role, endpoint, checked))

    async def fetch_rules(self, url: str, errand: Errand) -> RawPage:
        return await self._download(url, Ask(errand, "listing", False, errand))

    async def _download(self, request: Request | str, ask: Ask) -> RawPage:
        if self.error:
            raise self.error
        try:
            request = Request(request) if isinstance(request, str) else request
        except ValueError:
            raise Unfetched(not_permitted("other_scheme", "It is no web address.")) from None
        await self.crawler.engine.download_async(ask.attach(request))
        if ask.page is None:
            raise RuntimeError("The raw archive middleware is switched off.")
        return ask.page

    async def keep(self, page: RawPage) -> None:
        await self.offload(self.opened.keep, [page])

    async def revisit(self, subject: str, url: str, role: str) -> tuple[RawPage, ...]:
        """The pages of a published record, fetched anew. `url` is that of its first page."""
        return (await self.fetch(url, role),)

    async def sitemaps(self) -> list[str]:
        """The URLs that the site's robots.txt names."""
        rules = await self.conduct.robots.rules(self.base_url)
        return [url for url in rules.sitemaps if site_of(url) or url.startswith("/")]

    async def expect(self, subjects: Iterable[str]) -> list[str]:
        """Announce subjects before fetching them: one that gets no case is then unfetched.

        Returns them in the order to fetch them in, which differs only for a breaker's probe.
        Those that `max_age` spares are left out.
        """
        new = self.conduct.breaker.ordered(subjects)
        if self.expected + len(new) > MAX_URLS:
            message = f"The site leads to over {MAX_URLS:,} pages. Crawl it in parts."
            raise Stop(no_answer("too_many_urls", Diagnosis.PAGINATION, message), False)
        await self.offload(self.opened.expect, new)
        if self.max_age:
            skipped = await self.offload(spare, self.opened, new, self.max_age, self.options)
            new = [subject for subject in new if subject not in skipped]
        self.expected += len(new)
        return new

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
        if "conduct" in vars(self):
            self.conduct.close()
        self._store_thread.shutdown()


def _base_url(url: str | None) -> str:
    if url and (site := site_of(url)) and site.port:
        return urlsplit(url).geturl().rstrip("/")
    if url is None:
        raise UserError("This source names no site. Add -a base_url=https://HOST.")
    raise UserError(
        "base_url must be a URL that starts with http:// or https://, with no password."
    )


def _rate(text: str) -> float:
    try:
        if isfinite(rate := float(text)) and rate > 0:
            return rate
    except ValueError:
        pass
    raise UserError(f"rate must be a positive number of requests a second, not {text!r}.")
