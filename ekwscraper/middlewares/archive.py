"""Stores each answer before anything reads it."""

from scrapy import Request
from scrapy.http import Response

from ekwscraper.middlewares.pages import page_of
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask


class RawArchive(Component):
    async def process_response(self, request: Request, response: Response) -> Response:
        ask = Ask.of(request)
        await self.spider.keep(page := page_of(response, ask.role))
        ask.page = page
        return response
