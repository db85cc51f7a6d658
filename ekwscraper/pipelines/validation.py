"""Reads each case under its source's contracts."""

from ekwscraper.runs.case import Case, validate
from ekwscraper.spiders.component import Component


class ValidationPipeline(Component):
    def process_item(self, item: Case) -> Case:
        self.spider.opened.check_dates(validate(self.spider.source, item))
        return item
