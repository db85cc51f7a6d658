"""Sets aside the cases that broke a contract."""

from ekwscraper.runs.case import Case
from ekwscraper.spiders.component import Component


class QuarantinePipeline(Component):
    async def process_item(self, item: Case) -> Case:
        if item.outcome.violations:
            await self.spider.offload(self.spider.opened.quarantine, [item])
        return item
