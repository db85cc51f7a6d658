"""Notes the layout of each page."""

from functools import cached_property

from ekwscraper.runs.case import Case
from ekwscraper.runs.layouts import Layouts, fingerprints
from ekwscraper.spiders.component import Component


class FingerprintPipeline(Component):
    @cached_property
    def _layouts(self) -> Layouts:
        return Layouts(self.spider.opened.store, self.spider.source.name)

    async def process_item(self, item: Case) -> Case:
        self._layouts.label(item, fingerprints(item.dossier))
        if self._layouts.unsaved:
            await self.spider.offload(self._layouts.save)
        return item
