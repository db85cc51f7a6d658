"""JSON that comes in pages: Shopify's, WooCommerce's, and others by the words that they use."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from w3lib.url import add_or_replace_parameters, url_query_cleaner, url_query_parameter

from ekwscraper.authoring.feeds.sample import FeedSample, json_key, json_values
from ekwscraper.authoring.product import Spec
from ekwscraper.reading.catalogue.document import is_web
from ekwscraper.reading.feeds.names import words_of
from ekwscraper.reading.page import RawPage

PAGE_SIZES = (10, 30, 50, 100, 250)

_OPTIONAL = {"optional": True}
_SHOPIFY: dict[str, Spec] = {
    "id": {"json": "id"},
    "sku": {"json": "sku", **_OPTIONAL},
    "title": {"json": "_parent.title"},
    "variant": {"json": "title", "type": "text", "values": {"Default Title": None}, **_OPTIONAL},
    "brand": {"json": "_parent.vendor", **_OPTIONAL},
    "price": {"json": "price", "type": "money"},
    "in_stock": {"json": "available", "type": "boolean"},
    "url": {"json": "join('', ['/products/', _parent.handle])", "type": "url", **_OPTIONAL},
}
_WOOCOMMERCE: dict[str, Spec] = {
    "id": {"json": "id"},
    "sku": {"json": "sku", **_OPTIONAL},
    "title": {"json": "name"},
    "variant": {"json": "variation", **_OPTIONAL},
    # Beside a range, `price` is only its lowest end. A product without a price has 0.
    "price": {
        "json": "!(prices.price_range) && prices.price || ''",
        "type": "money",
        "minor_units": "prices.currency_minor_unit",
        "currency_in": "prices.currency_code",
        "values": {"0": None},
        **_OPTIONAL,
    },
    "in_stock": {"json": "is_in_stock", "type": "boolean"},
    "url": {"json": "permalink", "type": "url", **_OPTIONAL},
}
_GROUP = r"(?:(?:meta|links?|pag(?:ination|ing|e info)|info|data) )*"
_NEXT = re.compile(rf"{_GROUP}next(?: page)?(?: url| link| href| cursor| token)?")
_TOTAL = re.compile(rf"{_GROUP}(?:total(?: count| items| results| products| elements)?|count)")
_PAGES = re.compile(rf"{_GROUP}(?:total pages|pages|page count|last page|num pages)")
_MORE = re.compile(rf"{_GROUP}has (?:more|next(?: page)?)")
_OFFSETS = ("offset", "skip", "start")


def shop_fields(sample: FeedSample) -> Spec | None:
    """The fields of a shop platform whose JSON this is, but for those that this shop lacks."""
    places = set(sample.places)
    if {"_parent.handle", "_parent.title", "id", "price"} <= places:
        fields = _SHOPIFY
    elif {"id", "name", "prices.price", "prices.currency_minor_unit"} <= places:
        fields = _WOOCOMMERCE
    else:
        return None
    return {
        n: dict(spec) for n, spec in fields.items() if n != "in_stock" or spec["json"] in places
    }


def rows_selector(each: str | None) -> str:
    return ".".join(map(json_key, each.split("."))) if each else "@"


def listing_of(sample: FeedSample, origin: RawPage, top: Any, count: int) -> Spec | None:
    """None if nothing says that there are other pages. `top` is the whole answer."""
    rows = rows_selector(sample.each)
    empty = {"empty": f"::json({rows} == `[]`)"}
    if not (shop := shop_fields(sample)):
        return _by_its_words(origin, top, count, empty)
    if "minor_units" not in shop["price"]:
        return {"start": _start(origin, "/products.json", limit="250"), "parameter": "page"} | empty
    start = _start(
        origin, "/wp-json/wc/store/v1/products", per_page="100", orderby="id", order="asc"
    )
    starts = dict.fromkeys([start, add_or_replace_parameters(start, {"type": "variation"})])
    is_counted = "x-wp-total" in origin.headers or not is_web(origin.url)
    end = {"total": "::header(X-WP-Total)"} if is_counted else empty
    return {"start": list(starts), "parameter": "page"} | end


def _by_its_words(origin: RawPage, top: Any, count: int, empty: Spec) -> Spec | None:
    told = dict(json_values(top)) if isinstance(top, dict) else {}
    listing: Spec = {}
    totals = {p: told[p] for p in _places(told, _TOTAL) if type(told[p]) is int}
    totals = {f"::json({place})": total for place, total in totals.items()}
    for name, value in origin.headers.items():
        if re.fullmatch("x-(?:wp-)?total(?:-count)?", name) and value.isdecimal():
            totals[f"::header({name})"] = int(value)
    # A bare `count` may be that of this page.
    if totals and (best := max(totals, key=totals.__getitem__)):
        listing |= {"total": best} if totals[best] > count or "total" in best.lower() else {}
    following = next(iter(_places(told, _NEXT)), None)
    token = told.get(following or "")
    pages = [place for place in _places(told, _PAGES) if type(told[place]) is int]
    offset = next((n for n in _OFFSETS if n in told or url_query_parameter(origin.url, n)), None)
    if following and isinstance(token, str) and (not token or re.search("[/?]", token)):
        listing |= {"next": f"::json({following})"}
    elif following and isinstance(token, str):
        cursor = "page_token" if "token" in words_of(following) else "cursor"
        listing |= {"next": f"::json({following})", "cursor": cursor}
    elif 'rel="next"' in origin.headers.get("link", ""):
        listing |= {"next": "::header(Link)"}
    elif offset:
        listing |= {"parameter": offset, "step": count}
    elif (
        listing
        or following
        or pages
        or _places(told, _MORE)
        or url_query_parameter(origin.url, "page")
    ):
        listing |= {"parameter": "page"} | ({"page_count": f"::json({pages[0]})"} if pages else {})
    else:
        return None
    if "next" in listing and "total" not in listing and following:
        listing["last"] = f"::json(!({following}))"
    elif "total" not in listing and (more := _places(told, _MORE)):
        listing["last"] = f"::json(!({more[0]}))"
    return {"start": _start(origin, "/")} | listing | empty


def _places(told: Mapping[str, Any], name: re.Pattern[str]) -> list[str]:
    return [place for place in told if name.fullmatch(words_of(place))]


def _start(origin: RawPage, usual: str, **defaults: str) -> str:
    """The first page of the listing that the address is a page of."""
    url = origin.url if is_web(origin.url) else usual
    url = url_query_cleaner(url, ("page", "cursor", *_OFFSETS), remove=True)
    added = {name: value for name, value in defaults.items() if not url_query_parameter(url, name)}
    return path_of(add_or_replace_parameters(url, added) if added else url)


def path_of(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl() or "/"
