"""Holds each request until its turn. The throttle extension ends the turn."""

from scrapy import Request

from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask


class HostBudget(Component):
    async def process_request(self, request: Request) -> None:
        ask = Ask.of(request)
        assert ask.site
        ask.turn = await self.spider.conduct.budget(ask.site).turn(ask.endpoint)
