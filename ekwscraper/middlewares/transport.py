"""The download handler: verified TLS, and nothing sent that the budget has not seen."""

from typing import Any

import certifi
from OpenSSL import SSL
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.internet._sslverify import IOpenSSLTrustRoot
from twisted.web.client import BrowserLikePolicyForHTTPS
from zope.interface import implementer

from ekwscraper.hosts import origin_of
from ekwscraper.politeness.identity import ca_file
from ekwscraper.spiders.fetching import Ask


@implementer(IOpenSSLTrustRoot)
class _Authorities:
    def _addCACertsToContext(self, context: SSL.Context) -> None:
        context.set_default_verify_paths()
        # On Windows and macOS those paths are empty.
        context.load_verify_locations(certifi.where())
        if file := ca_file():
            context.load_verify_locations(str(file))


class Transport(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        policy: Any = BrowserLikePolicyForHTTPS
        self._contextFactory = policy(_Authorities())
        # Twisted would repeat a request on a dropped connection at once, past the budget.
        self._pool.retryAutomatically = False
        # Scrapy's warning advises accepting half a page.
        self._fail_on_dataloss_warned = True

    async def download_request(self, request: Request) -> Response:
        # `scrapy fetch`, `scrapy shell` and plain spiders have no gate.
        if Ask.of(request).turn is None and origin_of(request.url) != "loopback":
            raise IgnoreRequest("Only a source's crawl may reach a real host: ekwscraper crawl")
        return await super().download_request(request)
