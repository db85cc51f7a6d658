"""Sends each request through one of the operator's proxies, if there are any."""

from scrapy import Request
from scrapy.http import Response

from ekwscraper.middlewares.retry import TRANSPORT_ERRORS, is_bad_certificate
from ekwscraper.politeness.refusals import no_answer
from ekwscraper.reading.outcome import Diagnosis
from ekwscraper.spiders.component import Component
from ekwscraper.spiders.fetching import Ask, Stop

PROXY_STATUSES = (407, 502, 504)


class ProxyPool(Component):
    async def process_request(self, request: Request) -> None:
        ask, routes = Ask.of(request), self.spider.conduct.routes
        request.meta.pop("proxy", None)
        if not routes.proxies:
            return
        assert ask.site
        # A cookie, a form or a second leg belongs to a visit that has begun.
        under_way = bool("Cookie" in request.headers or request.method != "GET" or ask.first)
        ask.proxy = await routes.choose(ask.site, request.meta.get("cookiejar"), under_way)
        request.meta["proxy"] = ask.proxy.url
        request.headers.pop("Proxy-Authorization", None)
        if ask.proxy.authorization:
            request.headers["Proxy-Authorization"] = ask.proxy.authorization

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        ask = Ask.of(request)
        if ask.site and ask.proxy:
            if response.status in PROXY_STATUSES:
                return await self._replace(request, response.status == 407) or response
            await self.spider.conduct.routes.worked(ask.site, ask.proxy)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, TRANSPORT_ERRORS) or is_bad_certificate(exception):
            return None
        return await self._replace(request, "'status': 407" in str(exception))

    async def _replace(self, request: Request, wants_password: bool) -> Request | None:
        ask = Ask.of(request)
        if not (ask.site and ask.proxy):
            return None
        if await self.spider.conduct.routes.failed(ask.site, ask.proxy):
            return request
        if wants_password:
            message = (
                f"The proxy {ask.proxy.name} refuses its user name or password (HTTP 407), and no "
                "other works. Check EKWSCRAPER_PROXIES."
            )
            raise Stop(no_answer("no_proxy", Diagnosis.UNAVAILABLE, message), source_failed=False)
        return None
