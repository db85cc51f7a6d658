"""Notes the layout of each page."""

from ekwscraper.runs.case import Case
from ekwscraper.spiders.component import Component


class FingerprintPipeline(Component):
    def process_item(self, item: Case) -> Case:
        return item
