"""Reads a source's robots.txt and terms through the same guards as a crawl, and opens no run."""

from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from ekwscraper.politeness.conduct import Conduct
from ekwscraper.politeness.terms import digest
from ekwscraper.reading.page import RawPage
from ekwscraper.registry import load_source
from ekwscraper.spiders.base import SourceSpider
from ekwscraper.spiders.fetching import Stop, Unfetched
from ekwscraper.spiders.tuning import tuning_of
from ekwscraper.store import Store


class RecheckSpider(SourceSpider):
    lent_store: Store

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.holds, self.finding = False, "The check was interrupted."

    @property
    def store(self) -> Store:
        return self.lent_store

    @cached_property
    def conduct(self) -> Conduct:
        return Conduct(self, tuning_of(_project_settings()))

    async def keep(self, page: RawPage) -> None:
        """No run would own these pages."""

    async def start(self) -> AsyncIterator[Any]:
        try:
            self.holds, self.finding = True, await self._recheck()
        except (Stop, Unfetched) as refusal:
            self.finding = refusal.violation.message
        except Exception as error:
            self.error = error
        self.await_store()
        return
        yield

    async def _recheck(self) -> str:
        conduct, record = self.conduct, self.conduct.gate.record
        # A stand-in that is listed without a port is where the definition says.
        for root in [self.base_url] if conduct.gate.is_stand_in else record.urls:
            for path in record.paths:
                url = urljoin(root, path)
                await conduct.obey_robots(url, conduct.gate.check(url))
        finding = "Checked now: robots.txt is no obstacle"
        if (page := await conduct.check_terms()) is None:
            return f"{finding}."
        if record.terms.sha256:
            return f"{finding}, and the terms are unchanged."
        return f"{finding}. To pin the terms, set terms.sha256 to {digest(page)}."


def recheck(store: Store, base_urls: Mapping[str, str]) -> dict[str, tuple[bool, str]]:
    """For each source, whether its record still holds and what was found."""
    settings = _project_settings()
    settings["EXTENSIONS"]["ekwscraper.extensions.lifecycle.RunLifecycle"] = None
    process, crawlers = AsyncCrawlerProcess(settings), {}
    sources = {name: load_source(name) for name in base_urls}
    for name, source in sources.items():
        members = {"name": name, "source": source, "lent_store": store}
        crawlers[name] = process.create_crawler(type("Recheck", (RecheckSpider,), members))
        process.crawl(crawlers[name], base_url=base_urls[name])
    process.start()
    found = {}
    for name, crawler in crawlers.items():
        spider = crawler.spider
        assert isinstance(spider, RecheckSpider)
        if spider.error:
            raise spider.error
        found[name] = spider.holds, spider.finding
    return found


def _project_settings() -> Settings:
    settings = Settings()
    settings.setmodule("ekwscraper.settings", "project")
    return settings
