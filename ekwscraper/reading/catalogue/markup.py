"""schema.org markup, from JSON-LD and microdata, in one shape."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ekwscraper.reading.catalogue.nodes import Match, Node, lineage

Item = dict[str, Any]
"""Properties by name: an item, a list, or a `Match` that holds a plain value."""

_VOCABULARY = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")
_WRAPPING = re.compile(
    r"\A(?:\s|<!--|(?://|/\*)? ?<!\[CDATA\[(?: ?\*/)?)+"
    r"|(?:[\s;]|(?://)?-->|(?://|/\*)? ?\]\]>(?: ?\*/)?){1,200}\Z"
)
_ENTITY = re.compile(r"&(?:#\d+|#[xX][\da-fA-F]+|[a-zA-Z]\w+);")
_CODES = ("sku", "productID", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14")
_CHOICE = re.compile(r"[?&]\w*(?:variant|size|colou?r|attribute)\w*=", re.IGNORECASE)
_VALUE_ATTRIBUTES = {"link": "href", "img": "src", "time": "datetime", "data": "value"}


class Property(NamedTuple):
    match: Match
    currency: str | None
    """What the item that holds it gives as `priceCurrency`."""


def items(scope: Node, kind: str) -> list[Item]:
    """The scope's own items of one type. Those that other items mention are left out."""
    found = [*_json_ld(scope), *_microdata(scope)]
    found += [main for item in found for main in _list(item.get("mainEntity"))]
    return [item for item in found if isinstance(item, dict) and kind in _kinds(item)]


def variants(scope: Node) -> list[Item]:
    """Each variant as a whole product, with what it does not state taken from its group."""
    groups, products = items(scope, "ProductGroup"), items(scope, "Product")
    for product in (*groups, *products):
        if members := _items_in(product, "hasVariant"):
            # A member may be a mere reference, to an item of this page or to another page.
            by_id = {_texts(one, "@id"): one for one in products if "@id" in one}
            whole = (by_id.get(_texts(member, "@id"), {}) | member for member in members)
            if own := [one for one in whole if _code(one) or "offers" in one]:
                return [_inheriting(one, product) for one in own]
    members = [one for one in products if one.keys() & {"isVariantOf", "inProductGroupWithID"}]
    if len({*map(_code, members)}) > 1:
        return [_inheriting(one, groups[0] if groups else {}) for one in members]
    offered = [found for product in (*products, *groups) if (found := _by_offer(product))]
    return max(offered, key=len, default=[])


def _by_offer(product: Item) -> list[Item]:
    """Offers with codes of their own are variants. Those that share a code are sellers."""
    offers = [
        inner
        for outer in _items_in(product, "offers")
        for inner in _items_in(outer, "offers") or [outer]
    ]
    # A summary of the others, with a lowPrice, is no variant.
    offers = [offer for offer in offers if "lowPrice" not in offer or "price" in offer] or offers
    by_code: dict[tuple[str, ...], Item] = {}
    for offer in offers:
        own = {name: offer[name] for name in ("name", "url", *_CODES) if _texts(offer, name)}
        own = next(iter(_items_in(offer, "itemOffered")), {}) | own
        by_code.setdefault(_code(own) or _choice_in_url(own), own | {"offers": []})[
            "offers"
        ].append(offer)
    if len(by_code) == 1:
        # The offer's code stays the key on the day when the product gets a second variant.
        (only,) = by_code.values()
        return (
            [product | only | {"name": product.get("name", only.get("name"))}]
            if _code(only)
            else []
        )
    return [_inheriting(one, product) for one in by_code.values()]


def _choice_in_url(offer: Item) -> tuple[str, ...]:
    """Without a code, only its address tells a variant from another."""
    return tuple(url for url in _texts(offer, "url") if _CHOICE.search(url))


def _inheriting(variant: Item, product: Item) -> Item:
    shared = {
        n: value for n, value in product.items() if n not in (*_CODES, "offers", "hasVariant")
    }
    offer = next(iter(_items_in(variant, "offers")), {})
    whole = shared | {name: offer[name] for name in _CODES if name in offer} | variant
    names = _list(product.get("name"))[:1] + _list(variant.get("name"))[:1]
    if len(names) == 2 and all(isinstance(name, Match) for name in names):
        group, own = (name.text for name in names)
        if len(own) < len(group) and own.partition(" ")[0] != group.partition(" ")[0]:
            whole["name"] = _plain(names[1].node, f"{group} - {own}")  # It said only "XL / Red".
    return whole


def _code(item: Item) -> tuple[str, ...]:
    return next(filter(None, (_texts(item, name) for name in _CODES)), ())


def _texts(item: Item, name: str) -> tuple[str, ...]:
    return tuple(v.text for v in _list(item.get(name)) if isinstance(v, Match) and v.text)


def _items_in(item: Item, name: str) -> list[Item]:
    return [value for value in _list(item.get(name)) if isinstance(value, dict)]


def split_path(path: str) -> tuple[str, list[str]]:
    """The type and the properties of "Book.author.name". Without a type it is a Product's."""
    first, *rest = path.split(".")
    return (first, rest) if first[:1].isupper() else ("Product", [first, *rest])


def properties(holders: list[Item], names: list[str]) -> list[Property]:
    """The distinct plain values at the end of a path."""
    for name in names[:-1]:
        holders = [v for item in holders for v in _list(item.get(name)) if isinstance(v, dict)]
    found: dict[tuple[str, str | None], Property] = {}
    for item in holders:
        codes = [code.text for code in _list(item.get("priceCurrency")) if isinstance(code, Match)]
        currency = codes[0] if codes else None
        for value in _list(item.get(names[-1])):
            if isinstance(value, Match):
                found.setdefault((value.text, currency), Property(value, currency))
    return list(found.values())


def _kinds(item: Item) -> list[str]:
    return [kind.text for kind in _list(item.get("@type")) if isinstance(kind, Match)]


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _json_ld(scope: Node) -> Iterator[Item]:
    for script in scope.css('script[type="application/ld+json" i]'):
        try:
            # Numbers stay text, so that 19.90 is never a float.
            data = json.loads(
                _WRAPPING.sub("", script.text()), parse_float=str, parse_int=str, strict=False
            )
            data = _wrap(data, script)
        except (ValueError, RecursionError):
            continue
        for item in _list(data):
            if isinstance(item, dict):
                yield from (i for i in _list(item.get("@graph", item)) if isinstance(i, dict))


def _wrap(data: Any, script: Node) -> Any:
    if isinstance(data, dict):
        return {name: _wrap(value, script) for name, value in data.items()}
    if isinstance(data, list):
        return [_wrap(value, script) for value in data]
    if data is None:
        return None
    return _plain(script, json.dumps(data) if isinstance(data, bool) else unescaped(str(data)))


def unescaped(text: str) -> str:
    """Templates escape data as if it were HTML, some of them twice."""
    for _ in range(2 if "&" in text else 0):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def _plain(node: Node, value: str) -> Match:
    return Match(node, _VOCABULARY.sub("", value), shown=False)


def _microdata(scope: Node) -> list[Item]:
    holders = scope.css("[itemscope]")
    by_id: dict[int, Item] = {
        node.mem_id: {
            "@type": [_plain(node, t) for t in (node.attrs.get("itemtype") or "").split()]
        }
        for node in holders
    }
    for node in scope.css("[itemprop]") if holders else []:
        owner = next((n.mem_id for n in lineage(node.parent) if n.mem_id in by_id), None)
        for name in (node.attrs.get("itemprop") or "").split() if owner else []:
            by_id[owner or 0].setdefault(name, []).append(by_id.get(node.mem_id) or _value(node))
    own = [n for n in holders if "itemprop" not in n.attrs or n.mem_id == scope.mem_id]
    return [by_id[node.mem_id] for node in own]


def _value(node: Node) -> Match:
    attributes = node.attributes
    links = node.tag == "a" and attributes.get("itemprop") in ("url", "image", "availability")
    for name in ("content", "href" if links else _VALUE_ATTRIBUTES.get(node.tag or "", "")):
        if name in attributes:
            return _plain(node, attributes[name] or "")
    return Match(node)
