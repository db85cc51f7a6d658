"""Walks a catalogue's listings, and asks the site about whatever they did not lead to."""

from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urljoin

from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.coverage import MAX_PROBES, SitemapWitness, Walk
from ekwscraper.reading.catalogue.examine import GONE, ITEM, LISTING
from ekwscraper.reading.catalogue.urls import address, same_site
from ekwscraper.reading.catalogue.witnesses import CARD_MISMATCH
from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.sitemap import read_sitemap
from ekwscraper.runs.case import Case, validate
from ekwscraper.spiders.base import SourceSpider
from ekwscraper.spiders.fetching import Unfetched

MAX_SITEMAPS = 50


class CatalogueSpider(SourceSpider):
    source: Catalogue

    def __init__(self, **arguments: Any) -> None:
        if self.source.definition.listing is None:
            raise UserError(
                f"{self.name} has no listing to crawl. Add one to its definition, "
                f"or read saved pages with: ekwscraper import {self.name} PATH"
            )
        super().__init__(**arguments)
        self.listing = self.source.definition.listing
        self.reached: set[str] = set()
        """The `address` of each item that a listing led to."""
        self.keys: set[str] = set()
        self.all_read = True

    async def navigate(self) -> AsyncIterator[Case]:
        walks = []
        for start in self.listing.start:
            walks.append(walk := Walk(self.listing))
            async for case in self._walk(walk, self._absolute(start)):
                yield case
        self.opened.faults += filter(None, (walk.fault for walk in walks))
        if self.opened.faults or any(walk.is_broken for walk in walks):
            return
        proved = all(walk.is_proved for walk in walks)
        if self.listing.items and "sitemap" not in self.source.definition.distrust:
            strays, proved = await self._ask_sitemap(proved)
            for case in strays:
                yield case
        # A page that was not read may be a published record's, under a new URL.
        self.opened.run.complete = proved and self.all_read and not self.opened.faults
        if self.listing.items and not (self.opened.run.complete or self.opened.faults):
            async for case in self._ask_after_the_unmet():
                yield case

    async def get(self, url: str, role: str, checked: bool = True) -> RawPage:
        """Every page of the site comes through here. Raises Unfetched."""
        if not same_site(url, self.base_url):
            message = f"{url} is not on the source's site."
            raise Unfetched(
                Violation("other_site", Diagnosis.NOT_PERMITTED, message, failure=Failure.FETCH)
            )
        return await self.fetch(url, role, "item" if role == ITEM else "listing", checked)

    async def _walk(self, walk: Walk, start: str) -> AsyncIterator[Case]:
        url: str | None = start
        while url:
            try:
                page = await self.get(url, LISTING)
                if page.status in GONE:
                    if self.listing.parameter and url != start:
                        return
                    raise Unfetched(_no_listing(page))
            except Unfetched as failure:
                walk.is_broken = True
                yield self.unfetched(url, failure)
                if not (self.reached or self.keys) and len(self.listing.start) == 1:
                    raise
                return
            yield self._noted(self._read(url, page))
            found = self.source.examine(page)
            async for case in self._items(url, page):
                yield case
            url = walk.follow(url, found)

    async def _items(self, listing_url: str, listing: RawPage) -> AsyncIterator[Case]:
        new = {address(url): url for url in self._cards(listing)}
        urls = await self.expect([url for item, url in new.items() if item not in self.reached])
        self.reached.update(new)
        for url in urls:
            try:
                pages = await self.recall(url) or (await self.get(url, ITEM), listing)
                case = self._read(url, *pages)
                # Either may have changed since the other was fetched.
                if any(v.check == CARD_MISMATCH for v in case.outcome.violations):
                    fresh = await self.get(listing_url, LISTING)
                    if all(other in self._cards(fresh) for other in urls[urls.index(url) :]):
                        listing = fresh
                    card = fresh if url in self._cards(fresh) else listing
                    case = self._read(url, await self.get(url, ITEM), card)
            except Unfetched as failure:
                case = self.unfetched(url, failure)
            yield self._noted(case)

    async def _ask_sitemap(self, proved: bool) -> tuple[list[Case], bool]:
        """The items that only the sitemap names, and whether completeness is proved now."""
        witness = SitemapWitness(self.reached, await self._sitemap_urls())
        strays, explained = [], 0
        for url in witness.probes:
            if case := await self._probe(url):
                records = case.outcome.records
                explained += bool(records) or case.outcome.not_found
                if any(record.key not in self.keys for record in records):
                    strays.append(self._noted(case))
        if fault := witness.fault([case.dossier.subject for case in strays]):
            self.opened.faults.append(fault)
        return strays, witness.settles(explained) or (proved and not strays)

    async def _sitemap_urls(self) -> list[str]:
        """Nothing, unless every sitemap can be read."""
        urls: list[str] = []
        try:
            queue = [self._absolute(url) for url in self.source.definition.sitemap]
            queue = queue or await self.sitemaps()
            for sitemap_url in queue:
                if len(queue) > MAX_SITEMAPS:
                    return []
                page = await self.get(urljoin(self.base_url, sitemap_url), "sitemap", False)
                if page.status != 200 or (sitemap := read_sitemap(page.body)) is None:
                    return []
                if sitemap.is_index:
                    queue += [url for url in sitemap.urls if url not in queue]
                else:
                    urls += [url for url in sitemap.urls if same_site(url, self.base_url)]
        except (Unfetched, ValueError):
            return []
        return urls

    async def _ask_after_the_unmet(self) -> AsyncIterator[Case]:
        """Without proof that the crawl was complete, only its own 404 removes a record."""
        still_there = 0
        for url in await self.offload(self._unmet):
            case = await self._probe(url)
            if case and case.outcome.not_found:
                yield case
            elif (still_there := still_there + 1) >= MAX_PROBES:
                return

    def _unmet(self) -> list[str]:
        published = self.opened.store.records(self.source.name).all()
        urls = (entry.subject for entry in published if entry.key not in self.keys)
        own = (url for url in urls if same_site(url, self.base_url))
        return list(dict.fromkeys(url for url in own if address(url) not in self.reached))

    async def _probe(self, url: str) -> Case | None:
        """It may be any kind of page, so a page that is no item is no failure."""
        try:
            return self._read(url, await self.get(url, ITEM, checked=False))
        except Unfetched:
            return None

    def _read(self, url: str, *pages: RawPage) -> Case:
        return validate(self.source, self.case(url, pages))

    def _noted(self, case: Case) -> Case:
        self.keys.update(record.key for record in case.outcome.records)
        self.all_read &= not case.outcome.violations
        return case

    def _cards(self, page: RawPage) -> list[str]:
        listing = self.source.examine(page).listing
        return list(listing.cards) if listing else []

    def _absolute(self, path: str) -> str:
        """A `base_url` may have a path of its own, which a definition's paths continue."""
        return path if "://" in path else f"{self.base_url}/{path.lstrip('/')}"


def _no_listing(page: RawPage) -> Violation:
    message = f"The listing page {page.url} answers {page.status}."
    return Violation(
        "listing_gone", Diagnosis.PAGINATION, message, page=page.id, failure=Failure.FETCH
    )
