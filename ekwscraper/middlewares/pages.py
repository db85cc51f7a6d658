"""From Scrapy's responses to raw pages, and back."""

from scrapy import Request
from scrapy.http import Response

from ekwscraper.reading.page import RawPage, declared_encoding
from ekwscraper.store.rows import now

SECRET_HEADERS = frozenset({"set-cookie", "authorization", "authentication-info"})


def page_of(response: Response, role: str | None) -> RawPage:
    headers = {
        name: b", ".join(values).decode("latin-1")
        for raw_name, values in response.headers.items()
        if (name := raw_name.decode("latin-1").lower()) not in SECRET_HEADERS
    }
    encoding = declared_encoding(headers.get("content-type"), response.body)
    return RawPage(response.url, response.body, now(), encoding, role, response.status, headers)


def response_of(page: RawPage, request: Request) -> Response:
    headers = {name: text.encode("latin-1", "replace") for name, text in page.headers.items()}
    return Response(page.url, page.status, headers, page.body, request=request)
