"""Stores each answer before anything reads it."""

from scrapy import Request
from scrapy.http import Response

from ekwscraper.reading.page import RawPage, declared_encoding
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask
from ekwscraper.store.rows import now

SECRET_HEADERS = frozenset({"set-cookie", "authorization", "authentication-info"})


class RawArchive(Component):
    async def process_response(self, request: Request, response: Response) -> Response:
        ask = Ask.of(request)
        headers = {
            name: b", ".join(values).decode("latin-1")
            for raw_name, values in response.headers.items()
            if (name := raw_name.decode("latin-1").lower()) not in SECRET_HEADERS
        }
        encoding = declared_encoding(headers.get("content-type"), response.body)
        page = RawPage(
            response.url, response.body, now(), encoding, ask.role, response.status, headers
        )
        await self.spider.keep(page)
        ask.page = page
        return response
