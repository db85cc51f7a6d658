"""schema.org markup, from JSON-LD and microdata, in one shape."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ekwscraper.reading.catalogue.nodes import Match, Node, lineage

Item = dict[str, Any]
"""Properties by name: an item, a list, or a `Match` that holds a plain value."""

_VOCABULARY = re.compile(r"^(?:https?://schema\.org/|schema:)")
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
            data = json.loads(script.text(), parse_float=str, parse_int=str, strict=False)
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
    return _plain(script, json.dumps(data) if isinstance(data, bool) else str(data))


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
