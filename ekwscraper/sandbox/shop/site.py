"""The shop as a site for `serving`."""

import threading
import zlib
from dataclasses import replace
from typing import Any

from ekwscraper.sandbox.server import Reply, Request
from ekwscraper.sandbox.shop import pages, stock
from ekwscraper.sandbox.shop.faults import FAULTS, Fault


class Shop:
    def __init__(self, items: int = 48, seed: int = 1) -> None:
        self.items = items
        self.seed = seed
        self.day = self._last = 0
        self._lock = threading.Lock()
        self.set()

    def set(self, day: int | None = None, fault: str | Fault = "none") -> None:
        """Start a day afresh, under one fault. `products` may be edited afterwards."""
        with self._lock:
            self.day = self.day if day is None else day
            self.fault = FAULTS[fault] if isinstance(fault, str) else fault
            self.products = stock.products_on(self.day, self.items, self.seed)
            if fault == "growth":
                stock.grow(self.products, self.day, self.seed)
            if fault == "sale":
                stock.put_on_sale(self.products, self.day, self.seed)
            self.requests: list[Request] = []
            self.closed_until = 0.0

    def truth(self) -> list[dict[str, Any]]:
        """What a right export holds, in the order of the keys. An export has more fields."""
        return [
            {
                "sku": p.sku,
                "title": p.title,
                "price": _decimal(p.price),
                "currency": "EUR",
                "in_stock": p.in_stock,
                "offers": [{"seller": s, "price": _decimal(price)} for s, price, _ in p.offers],
            }
            for p in self.products
        ]

    def honest(self, request: Request) -> Reply:
        origin = f"http://{request.headers.get('host')}"
        if request.path == "/robots.txt":
            rules = f"User-agent: *\nAllow: /\nSitemap: {origin}/sitemap.xml\n"
            return Reply(rules, content_type="text/plain")
        if request.path == "/sitemap.xml":
            return Reply(pages.sitemap(self.products, origin), content_type="application/xml")
        if request.path in ("/", "/catalog"):
            number = request.query.get("page", "1")
            if number.isdecimal() and 0 <= (int(number) - 1) * pages.PAGE_SIZE < len(self.products):
                return Reply(pages.listing(self.products, int(number)))
        product = self._product_at(request.path)
        return Reply(pages.item(product)) if product else Reply("Not found", 404)

    def _product_at(self, path: str) -> stock.Product | None:
        """The search starts at the last one found, so a crawl of a large shop stays quick."""
        count = len(self.products)
        for place in (step % count for step in range(self._last, self._last + count)):
            if self.products[place].path == path:
                self._last = place
                return self.products[place]
        return None

    def __call__(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            reply = self.fault(self, request)
        if reply.status != 200:
            return reply
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        etag = f'"{zlib.crc32(body):08x}"'
        if etag in request.headers.get("if-none-match", ""):
            return Reply(status=304, headers={"ETag": etag})
        return replace(reply, headers={"ETag": etag, **reply.headers})


def _decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
