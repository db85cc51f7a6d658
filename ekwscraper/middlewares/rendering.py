"""Puts the page as the browser drew it in the place of what the site sent."""

import re
from dataclasses import replace

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from ekwscraper.middlewares.pages import page_of, response_of
from ekwscraper.reading.blocks import recognise
from ekwscraper.reading.outcome import Diagnosis
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask
from ekwscraper.spiders.pages import PageSpider

_FOREIGN_SCRIPT = re.compile(rb"""<script[^>]* src=["']?(?:https?:)?//[^>]*>""", re.IGNORECASE)
"""Many a sound shell loads a CAPTCHA's script for its contact form."""


class Rendering(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert isinstance(self.spider, PageSpider) and self.spider.renderer
        self._renderer, self._browser = self.spider.renderer, self.spider.source.definition.browser
        crawler.signals.connect(self._renderer.close, signals.engine_stopped)

    async def process_response(self, request: Request, response: Response) -> Response:
        role = Ask.of(request).role
        steps = self._browser.steps(role)
        if steps is None or response.status != 200:
            return response
        served = page_of(response, role)
        # To run a challenge's script would be to solve it.
        own = replace(served, body=_FOREIGN_SCRIPT.sub(b"<script>", served.body))
        if (sign := recognise(own)) and sign.diagnosis is Diagnosis.BLOCKED:
            return response
        return response_of(await self._renderer.render(served, steps), request)
