"""A column, an element or a key that was renamed: the place that now holds a field's values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from ekwscraper.authoring.feeds.sample import json_values, xml_values
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.data import TableRow, held, is_xml
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec
from ekwscraper.reading.catalogue.items import feed_items, page_items, variants
from ekwscraper.reading.catalogue.keys import key_of
from ekwscraper.reading.catalogue.nodes import Node
from ekwscraper.reading.catalogue.sections import Alternative
from ekwscraper.reading.catalogue.source import main_page
from ekwscraper.reading.feeds import names, terms
from ekwscraper.recovery.repair.evidence import MIN_PAGES, RefusedSubject, SelectorChange, Unproven

Place = dict[str, str]

_SEARCHED_ROWS = 20


def derive_places(source: Catalogue, sample: RefusedSubject) -> SelectorChange:
    """Raises Unproven."""
    rows, moved = _Rows(source, sample), dict[str, Place]()
    definition, known = source.definition, sample.known
    for name in filter(rows.lacks, definition.key):
        codes = {fields[name] for fields in known.values()}
        moved[name] = rows.best(name, partial(_known_codes, codes))
    key_columns = (rows.values(name, moved.get(name)) for name in definition.key)
    keys = [key_of(parts) for parts in zip(*key_columns, strict=True)]
    unproven = {}
    for name in (name for name in definition.page.fields if name not in moved and rows.lacks(name)):
        published = [known.get(key, {}).get(name) for key in keys]
        if any(value is not None for value in published):
            try:
                moved[name] = rows.best(name, partial(_agreements, published))
            except Unproven as failure:
                unproven[name] = str(failure)
    if not (moved or unproven):
        raise Unproven("No field of the data has moved.")
    notes = [f"{name} is now at {', '.join(place.values())}." for name, place in moved.items()]
    return SelectorChange({"fields": moved} if moved else {}, notes=notes, unproven=unproven)


def _known_codes(codes: set[Any], values: Sequence[Any]) -> int:
    return len(codes.intersection(values))


def _agreements(published: Sequence[Any], values: Sequence[Any]) -> int:
    return sum(old is not None and old == new for old, new in zip(published, values, strict=True))


def _is_the_same_price(spec: FieldSpec, place: str) -> bool:
    was, now = terms.of_header(spec.place_in_data), terms.of_header(place)
    is_retaxed = now.tax and now.tax != (spec.tax or was.tax or "gross")
    is_repacked = (now.unit or was.unit) and not terms.is_same_unit(now.unit, spec.unit or was.unit)
    return names.is_the_same_price(spec.place_in_data, place) and not (is_retaxed or is_repacked)


class _Rows:
    def __init__(self, source: Catalogue, sample: RefusedSubject) -> None:
        document = source.examine(main_page(sample.now)).document
        self._layout = source.definition.page
        bare = self._layout.model_copy(update={"fields": {}})
        items = (feed_items if document.part else page_items)(bare, document, [])
        self._scopes = [one[1] for _, item in items for one in variants(bare, document, item, "")]
        self._converter = Converter(source.definition, document)
        self._header = document.part.header if document.part else []

    def lacks(self, name: str) -> bool:
        return all(value in (None, []) for value in self.values(name, None))

    def values(self, name: str, place: Place | None) -> list[Any]:
        try:
            moved = Alternative.model_validate({"fields": {name: place} if place else {}})
            spec = moved.over(self._layout).fields[name]
        except ValueError:
            return [None] * len(self._scopes)
        layout = self._layout.model_copy(update={"fields": {name: spec}})
        rows = (Extraction(self._converter, layout, scope) for scope in self._scopes)
        return [to_jsonable_python(row.values.get(name)) for row in rows]

    def best(self, name: str, score: Callable[[list[Any]], int]) -> Place:
        """The one place that gives most of the field's published values."""
        places = {tuple(p.items()) for s in self._scopes[:_SEARCHED_ROWS] for p in self._places(s)}
        scored = sorted(((score(self.values(name, dict(p))), p) for p in places), reverse=True)
        if not scored or scored[0][0] < MIN_PAGES:
            raise Unproven(f"No place in the data holds the published values of {name}.")
        if len(scored) > 1 and scored[1][0] == scored[0][0]:
            rivals = " and ".join(place[0][1] for _, place in scored[:2])
            raise Unproven(f"Both {rivals} hold the published values of {name}.")
        spec, ((_, found),) = self._layout.fields[name], scored[0][1]
        if spec.kind == "money" and not _is_the_same_price(spec, found):
            raise Unproven(f"{found} holds the published values, but names another amount.")
        return dict(scored[0][1])

    def _places(self, scope: Node) -> list[Place]:
        if isinstance(value := held(scope), TableRow):
            return [{"column": " ".join(header.split())} for header in self._header if header]
        if is_xml(scope):
            return [{"xpath": place} for place, _ in xml_values(value)]
        places = json_values(value) if isinstance(value, dict) else []
        return [{"json": place} for place, _ in places]
