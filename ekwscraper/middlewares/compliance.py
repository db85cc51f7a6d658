"""No request leaves without a recorded basis."""

from scrapy import Request

from ekwscraper.hosts import origin_of
from ekwscraper.reading.outcome import Diagnosis, Violation
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Stop


class ComplianceGate(Component):
    def process_request(self, request: Request) -> None:
        if origin_of(request.url) != "loopback":
            message = "Only loopback hosts may be crawled."
            raise Stop(Violation("gate", Diagnosis.NOT_PERMITTED, message), source_failed=False)
