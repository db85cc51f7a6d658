"""Stages records under their run, in batches."""

import asyncio
from typing import NoReturn

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ekwscraper.runs.case import Case
from ekwscraper.spiders.component import Component

GATHER_SECONDS = 0.03


class UpsertPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._batch: list[Case] = []

    async def process_item(self, item: Case) -> NoReturn:
        self._batch.append(item)
        if len(self._batch) == 1:
            await asyncio.sleep(GATHER_SECONDS)
            batch, self._batch = self._batch, []
            await self.spider.offload(self.spider.opened.stage, batch)
        # Feeds get records once the run is audited and published, not before.
        raise DropItem("staged")
