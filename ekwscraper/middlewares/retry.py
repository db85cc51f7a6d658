"""Asks again after a transport or fetch failure."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask, Unfetched


class Retry(Component):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        ask = Ask.of(request)
        if response.status >= 500 or response.status == 429:
            return self._again(request, _unavailable(f"The answer was HTTP {response.status}."))
        if ask.checked and ask.page and (violation := self.spider.source.check(ask.page)):
            return self._again(request, violation)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, IgnoreRequest):
            return None
        return self._again(request, _unavailable(f"No answer: {type(exception).__name__}."))

    def _again(self, request: Request, violation: Violation) -> Request:
        ask = Ask.of(request)
        ask.attempts += 1
        if ask.attempts > 2:
            raise Unfetched(violation, ask.page if violation.failure is Failure.FETCH else None)
        return request


def _unavailable(message: str) -> Violation:
    return Violation("transport", Diagnosis.UNAVAILABLE, message, failure=Failure.TRANSPORT)
