"""A feed's first rows, each as its values by place, and where in the file the rows are."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from io import BytesIO
from itertools import islice
from typing import Any

from lxml import etree

from ekwscraper.authoring.notation import amounts_in
from ekwscraper.errors import UserError
from ekwscraper.reading.feeds.file import FeedFile
from ekwscraper.reading.feeds.formats import header_key, parse_xml, root_name
from ekwscraper.reading.feeds.json_rows import is_json_lines
from ekwscraper.reading.feeds.names import named, prices, recognised
from ekwscraper.reading.outcome import Refusal

Flat = dict[str, Any]

SAMPLE_ROWS = 1000
_USUAL_ITEMS = {"rss": "item", "feed": "entry"}
_START, _TRIED_NAMES = 2**21, 20
_NUMBER = re.compile(r"[\d .,-]+")
_DISTINGUISHING = ("name", "type", "code", "lang", "xml:lang", "currency")


@dataclass
class FeedSample:
    locator: str
    """The key of a field that takes a place: column, xpath or json."""
    rows: list[Flat]
    each: str | None = None
    variants: str | None = None
    above: list[str] = field(default_factory=list)
    """The text over a table's header."""

    @property
    def places(self) -> list[str]:
        return list({place: None for row in self.rows for place in row})

    def values(self, place: str) -> list[Any]:
        return [row[place] for row in self.rows if row.get(place, "") != ""]

    def places_of(self, example: str) -> list[str]:
        """Those that hold this value in some row, the earliest row first."""
        amounts, text = amounts_in(example), " ".join(example.split())
        exact = [p for row in self.rows for p, value in row.items() if as_text(value) == text]
        alike = (
            place
            for row in (self.rows if amounts and not exact else ())
            for place, value in row.items()
            if len(shown := as_text(value)) < 30 and amounts & amounts_in(shown)
        )
        return list(dict.fromkeys([*exact, *alike]))


def is_the_parents(place: str) -> bool:
    return place.startswith(("_parent.", "../"))


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value) if isinstance(value, bool) else " ".join(str(value).split())


def sample_of(file: FeedFile, examples: Mapping[str, str]) -> FeedSample:
    """Of the lists that the file holds, the one most like a catalogue. Raises Refusal."""
    found = list(_tables(file) if file.format == "table" else _lists(file))
    if not (found := [sample for sample in found if sample.rows]):
        raise UserError("The file holds no rows. Give one that lists some products.")

    def worth(sample: FeedSample) -> tuple[int, ...]:
        shown = sum(bool(sample.places_of(example)) for example in examples.values())
        # A list within a thing that has a price holds variants. One within a category does not.
        is_product = bool(prices(filter(is_the_parents, sample.places)))
        # Sizes have names too, but few.
        titles = ({*map(as_text, sample.values(p))} for p in named("title", sample.places))
        known = recognised(sample.places) + any(5 * len(one) > len(sample.rows) for one in titles)
        return shown, known, is_product, not sample.variants, len(sample.rows)

    return max(found, key=worth)


def _tables(file: FeedFile) -> Iterator[FeedSample]:
    for table in file.tables(lambda names: known if (known := recognised(names)) > 1 else 0):
        header = [" ".join(name.split()) for name in table.header]
        if 2 * sum(bool(_NUMBER.fullmatch(name)) for name in header) >= max(len(header) - 1, 1):
            continue  # These are values, so the table has no header.
        times = Counter(map(header_key, header))
        header = [name if times[header_key(name)] == 1 else "" for name in header]
        sound = (row.value for row in islice(table.rows, SAMPLE_ROWS) if not row.flaw)
        rows = [
            {name: cell for name, cell in zip(header, row, strict=False) if name} for row in sound
        ]
        yield FeedSample("column", rows, above=table.above)


def _lists(file: FeedFile) -> Iterator[FeedSample]:
    start = file.start(_START)
    for each in _element_names(start) if file.format == "xml" else _list_keys(start):
        rows = []
        with suppress(Refusal):  # The start of a large file ends anywhere.
            for row in islice(FeedFile(BytesIO(start.encode()), "utf-8").items(each), SAMPLE_ROWS):
                rows += [] if row.flaw else [row.value]
        yield from (json_samples if file.format == "json" else _xml_samples)(rows, each)


def _element_names(xml: str) -> Sequence[str]:
    """Of those that hold several values. `parent/name` where the name stands in several places."""
    if usual := _USUAL_ITEMS.get(root_name(xml) or ""):
        return [usual]
    parser = etree.XMLParser(recover=True, encoding="utf-8", resolve_entities=False)
    root = etree.fromstring(xml.lstrip().encode(), parser)
    parents: dict[str, set[str]] = defaultdict(set)
    depths: dict[tuple[str, str], int] = {}
    for element in () if root is None else root.iterdescendants("{*}*"):
        parent, name = _name(element.getparent()), _name(element)
        parents[name].add(parent)
        if (parent, name) not in depths and len({*map(_name, element), *element.attrib}) > 1:
            depths[parent, name] = len([*element.iterancestors()])
    outer = sorted(depths, key=depths.__getitem__)[:_TRIED_NAMES]
    return [f"{parent}/{name}" if len(parents[name]) > 1 else name for parent, name in outer]


def _xml_samples(rows: list[Any], each: str | None) -> Iterator[FeedSample]:
    items = []
    for row in rows:
        with suppress(ValueError):
            items.append(parse_xml(row))
    yield FeedSample("xpath", [dict(xml_values(item)) for item in items], each)
    inner = (path for item in items for path in _repeated(item))
    for path in dict.fromkeys(inner if len(items) > 1 else ()):
        up = "../" * len(path.split("/"))
        flat = [
            dict(xml_values(variant))
            | {up + p: v for p, v in xml_values(item) if not p.startswith(path)}
            for item in items
            for variant in _children_at(item, path)
        ]
        if flat and recognised(place for place in flat[0] if not place.startswith("..")) > 1:
            yield FeedSample("xpath", flat, each, f"./{path}")


def xml_values(element: Any, path: str = "") -> Iterator[tuple[str, str]]:
    for name, value in element.attrib.items():
        if not name.startswith("{"):
            yield f"{path}@{name}", value
    counts = Counter(map(_name, element))
    for child in element:
        step = _name(child)
        marks = {
            name.replace("{http://www.w3.org/XML/1998/namespace}", "xml:"): v
            for name, v in child.attrib.items()
        }
        mark = next((name for name in _DISTINGUISHING if "'" not in marks.get(name, "'")), None)
        if mark and not len(child) and child.text and (counts[step] > 1 or mark == "name"):
            yield f"{path}{step}[@{mark}='{marks[mark]}']", child.text.strip()
        elif counts[step] == 1:
            if not len(child):
                yield f"{path}{step}", (child.text or "").strip()
            yield from xml_values(child, f"{path}{step}/")


def _repeated(element: Any, path: str = "") -> Iterator[str]:
    for name, count in Counter(map(_name, element)).items():
        if count > 1:
            yield path + name
        elif not path:
            yield from _repeated(_children_at(element, name)[0], f"{name}/")


def _children_at(element: Any, path: str) -> list[Any]:
    found = [element]
    for step in path.split("/"):
        found = [child for parent in found for child in parent if _name(child) == step]
    return found


def _name(element: Any) -> str:
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


def _list_keys(start: str) -> list[str | None]:
    import ijson

    if is_json_lines(start):
        return [None]
    keys: dict[str | None, None] = {}
    with suppress(ijson.JSONError):
        for prefix, event, _ in ijson.parse(start.encode()):
            *path, last = prefix.split(".")
            if event == "start_map" and last == "item" and "item" not in path:
                keys[".".join(path) or None] = None
    return list(keys)[:_TRIED_NAMES]


def json_samples(rows: list[Any], each: str | None) -> Iterator[FeedSample]:
    items = [row for row in rows if isinstance(row, dict)]
    yield FeedSample("json", [dict(json_values(item)) for item in items], each)
    lists = (key for item in items for key, v in item.items() if isinstance(v, list) and v)
    for key in dict.fromkeys(lists):
        flat = [
            dict(json_values(variant)) | dict(json_values(item, "_parent."))
            for item in items
            for variant in (item[key] if isinstance(item.get(key), list) else ())
            if isinstance(variant, dict)
        ]
        own = [place for place in flat[0] if not place.startswith("_parent.")] if flat else []
        if recognised(own) > 1 and any(re.search("price|cena|sku", place) for place in own):
            yield FeedSample("json", flat, each, f"::json({json_key(key)})")


def json_values(item: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from json_values(value, f"{path}{json_key(key)}.")
        elif not isinstance(value, list):
            plain = float(value) if isinstance(value, Decimal) else value
            yield path + json_key(key), "" if plain is None else plain


def json_key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
