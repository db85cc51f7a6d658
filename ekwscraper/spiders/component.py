"""What this project's Scrapy components share."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ekwscraper.spiders.base import SourceSpider


class Component:
    def __init__(self, crawler: Crawler) -> None:
        if not isinstance(crawler.spider, SourceSpider):
            raise NotConfigured
        self.crawler, self.spider = crawler, crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
