"""Walks a catalogue's listings, and asks the site about whatever they did not lead to."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from ekwscraper.audit.evidence import Finding
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.coverage import MAX_PROBES, SitemapWitness, Walk
from ekwscraper.reading.catalogue.definition import Listing
from ekwscraper.reading.catalogue.examine import GONE, ITEM, LISTING
from ekwscraper.reading.catalogue.urls import address, same_site
from ekwscraper.reading.catalogue.witnesses import CARD_MISMATCH
from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.runs.case import Case, validate
from ekwscraper.spiders.fetching import Unfetched
from ekwscraper.spiders.pages import PageSpider, no_sitemap
from ekwscraper.spiders.refresh import Place, Refresh
from ekwscraper.store.rows import PageRef


class CatalogueSpider(PageSpider):
    accepts = frozenset({"mode", "login"})

    def __init__(self, **arguments: Any) -> None:
        if not (self.source.definition.listing or self.source.definition.item_urls):
            raise UserError(
                f"{self.name} has no listing to crawl. Add one to its definition, "
                f"or read saved pages with: ekwscraper import {self.name} PATH"
            )
        super().__init__(**arguments)
        self.refresh = Refresh(self, self.source, self.arguments.get("mode", "full"))
        self.reached: set[str] = set()
        """The `address` of each item that a listing led to."""
        self.keys: set[str] = set()
        self.all_read = True

    def scope_parts(self) -> Iterable[str]:
        """Every mode ends with the whole catalogue, so all share one history."""
        return (f"{n}={v}" for n, v in self.arguments.items() if n not in CatalogueSpider.accepts)

    async def navigate(self) -> AsyncIterator[Case]:
        await self.offload(self.refresh.load)
        listing = self.source.definition.listing
        async for case in self._by_listing(listing) if listing else self._by_sitemap():
            yield case

    async def _by_sitemap(self) -> AsyncIterator[Case]:
        self.refresh.hear_sitemap(sitemap := await self.sitemap_urls())
        part = self.source.definition.item_urls or ""
        if not (urls := [url for url in sitemap if part in url]):
            raise no_sitemap(f"Of the sitemap's {len(sitemap)} URLs, none holds {part}.")
        async for case in self._items(await self._new(urls), None, None):
            yield case
        async for case in self._settle_deferred():
            yield case
        self.opened.run.complete = self.all_read

    async def _by_listing(self, listing: Listing) -> AsyncIterator[Case]:
        self.refresh.hear_sitemap(sitemap := await self._trusted_sitemap())
        walks = []
        for start in listing.start:
            walks.append(walk := Walk(listing))
            async for case in self._walk(walk, self.absolute(start)):
                yield case
        async for case in self._settle_deferred():
            yield case
        self.opened.faults += filter(None, (walk.fault for walk in walks))
        if self.opened.faults or any(walk.is_broken for walk in walks):
            return
        strays, proved = await self._ask_sitemap(sitemap, all(walk.is_proved for walk in walks))
        for case in strays:
            yield case
        # A page that was not read may be a published record's, under a new URL.
        self.opened.run.complete = proved and self.all_read and not self.opened.faults
        if listing.items and not (self.opened.run.complete or self.opened.faults):
            async for case in self._ask_after_the_unmet():
                yield case

    async def _walk(self, walk: Walk, start: str) -> AsyncIterator[Case]:
        url: str | None = start
        while url:
            try:
                page = await self.get(url, LISTING, stored=await self.refresh.published(url))
                if page.status in GONE:
                    if walk.listing.parameter and url != start:
                        return
                    raise Unfetched(_no_listing(page))
            except Unfetched as failure:
                walk.is_broken = True
                yield await self.illustrated(self.unfetched(url, failure))
                if not (self.reached or self.keys) and len(walk.listing.start) == 1:
                    raise
                return
            yield await self._noted(self._read(url, page))
            found, place = self.source.examine(page), Place(url, PageRef.of(page))
            async for case in self._items(await self._new(self._cards(page)), page, place):
                yield case
            url = walk.follow(url, found)

    async def _new(self, urls: Iterable[str]) -> list[str]:
        named = {address(url): url for url in urls}
        new = await self.expect([url for item, url in named.items() if item not in self.reached])
        self.reached.update(named)
        return new

    async def _items(
        self, urls: list[str], listing: RawPage | None, place: Place | None
    ) -> AsyncIterator[Case]:
        for number, url in enumerate(urls):
            if await self.refresh.defers(url, listing, place):
                continue
            try:
                pages = await self.recall(url)
                case = self._read(url, *pages) if pages else await self._item(url, listing)
                # Either may have changed since the other was fetched.
                if place and any(v.check == CARD_MISMATCH for v in case.outcome.violations):
                    fresh = await self.get(place.url, LISTING)
                    if all(other in self._cards(fresh) for other in urls[number:]):
                        listing = fresh
                    card = fresh if url in self._cards(fresh) else listing
                    case = await self._item(url, card, anew=True)
            except Unfetched as failure:
                case = self.unfetched(url, failure)
            self.refresh.hear(case)
            yield await self._noted(case)

    async def _item(self, url: str, listing: RawPage | None, anew: bool = False) -> Case:
        # Validators are not believed in a test of the site's word, nor once it has failed one.
        anew = anew or self.refresh.is_rechecked(url) or bool(self.refresh.contradicted)
        page = await self.get(url, ITEM, stored=None if anew else await self.refresh.published(url))
        return self._read(url, self.refresh.marked(url, page, listing), *filter(None, [listing]))

    async def _settle_deferred(self) -> AsyncIterator[Case]:
        """Rechecks a few of the items that look unchanged, then keeps or fetches all the rest."""
        refresh = self.refresh
        if refresh.is_incremental and not (
            refresh.lastmods or self.source.definition.refresh.cursor
        ):
            self._warn("no_lastmod", "The site gives no lastmod or cursor, so all was fetched.")
        refresh.is_incremental = False
        async for case in self._fetch_after_all(await refresh.take_rechecks(self.keys)):
            yield case
        if refresh.contradicted and (lies := refresh.unexplained(await self._trusted_sitemap())):
            message = f"{len(lies)} of the pages that the site called unchanged had changed"
            self._warn("lying_lastmod", f"{message}, so all were fetched.")
            cases = self._fetch_after_all(refresh.deferred)
        else:
            cases = self._keep(refresh.deferred)
        async for case in cases:
            yield case

    async def _fetch_after_all(self, items: Mapping[str, Place | None]) -> AsyncIterator[Case]:
        for place, urls in groupby(items, key=items.__getitem__):
            async for case in self._items(list(urls), await self._listing_at(place), place):
                yield case

    async def _keep(self, items: Mapping[str, Place | None]) -> AsyncIterator[Case]:
        skipped = []
        for url, place in items.items():
            known = self.refresh.known[url]
            self.keys.update(known.keys)
            if known.is_read_by_this_parser:
                skipped.append(url)
            else:
                pages = await self.refresh.stored(url), await self._listing_at(place)
                yield await self._noted(self._read(url, *filter(None, pages)))
        self.expected -= len(skipped)
        await self.offload(self.opened.skip, skipped)

    async def _listing_at(self, place: Place | None) -> RawPage | None:
        return (await self.offload(self.opened.pages.load, [place.page]))[0] if place else None

    async def _trusted_sitemap(self) -> dict[str, str | None]:
        """Nothing, unless every sitemap can be read."""
        definition = self.source.definition
        has_items = definition.listing is None or definition.listing.items
        if has_items and "sitemap" not in definition.distrust:
            with suppress(Unfetched):
                return await self.sitemap_urls()
        return {}

    async def _ask_sitemap(self, sitemap: Iterable[str], proved: bool) -> tuple[list[Case], bool]:
        """The items that only the sitemap names, and whether completeness is proved now."""
        witness = SitemapWitness(self.reached, sitemap)
        strays, explained = [], 0
        for url in witness.probes:
            if case := await self._probe(url):
                records = case.outcome.records
                explained += bool(records) or case.outcome.not_found
                if any(record.key not in self.keys for record in records):
                    strays.append(await self._noted(case))
        if fault := witness.fault([case.dossier.subject for case in strays]):
            self.opened.faults.append(fault)
        return strays, witness.settles(explained) or (proved and not strays)

    async def _ask_after_the_unmet(self) -> AsyncIterator[Case]:
        """Without proof that the crawl was complete, only its own 404 removes a record."""
        still_there = 0
        for url, known in self.refresh.known.items():
            is_met = address(url) in self.reached or self.keys.issuperset(known.keys)
            if is_met or not same_site(url, self.base_url):
                continue
            case = await self._probe(url)
            if case and case.outcome.not_found:
                yield case
            elif (still_there := still_there + 1) >= MAX_PROBES:
                return

    async def _probe(self, url: str) -> Case | None:
        """It may be any kind of page, so a page that is no item is no failure."""
        try:
            return self._read(url, await self.get(url, ITEM, checked=False))
        except Unfetched:
            return None

    def _read(self, url: str, *pages: RawPage) -> Case:
        return validate(self.source, self.case(url, pages))

    async def _noted(self, case: Case) -> Case:
        self.keys.update(record.key for record in case.outcome.records)
        self.all_read &= not case.outcome.violations
        return await self.illustrated(case)

    def _cards(self, page: RawPage) -> list[str]:
        listing = self.source.examine(page).listing
        return list(listing.cards) if listing else []

    def _warn(self, check: str, message: str) -> None:
        self.opened.run.findings.append(Finding(check, "warn", message))


def _no_listing(page: RawPage) -> Violation:
    message = f"The listing page {page.url} answers {page.status}."
    return Violation(
        "listing_gone", Diagnosis.PAGINATION, message, page=page.id, failure=Failure.FETCH
    )
