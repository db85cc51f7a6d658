"""Asks the breaker, the gate and robots.txt about every request, retry and redirect."""

from scrapy import Request
from scrapy.resolver import dnscache

from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask


class ComplianceGate(Component):
    async def process_request(self, request: Request) -> None:
        ask, conduct = Ask.of(request), self.spider.conduct
        ask.site = site = await conduct.admit(request.url, ask.errand)
        try:
            # Scrapy then connects to the address that was vetted.
            dnscache[site.host] = await conduct.gate.address(site)
        except OSError:
            # Behind a proxy, this machine may know no outside names.
            if not conduct.routes.proxies:
                raise
