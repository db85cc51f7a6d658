"""Notes the layout of each page."""

from ekwscraper.runs.case import Case
from ekwscraper.runs.layouts import fingerprints
from ekwscraper.spiders.component import Component


class FingerprintPipeline(Component):
    async def process_item(self, item: Case) -> Case:
        layouts = self.spider.opened.layouts
        layouts.label(item, fingerprints(item.dossier))
        if layouts.unsaved:
            await self.spider.offload(layouts.save)
        return item
