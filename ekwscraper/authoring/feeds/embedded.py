"""A draft for pages that scripts draw from JSON inside them, such as `__NEXT_DATA__`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ekwscraper.authoring.feeds.fields import FieldFinder
from ekwscraper.authoring.feeds.sample import FeedSample, is_the_parents, json_key, json_samples
from ekwscraper.authoring.product import Spec
from ekwscraper.authoring.scaffold import Scaffold
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.data import PARENT, held
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.feeds import names

_STATE = re.compile(r"\s*window\.(__\w+__) ?=")
_DEPTH = 6


def has_embedded_product(document: Document) -> bool:
    return bool(_products(document))


def embedded_draft(
    documents: list[Document], examples: Mapping[str, str], given: Mapping[str, str]
) -> Scaffold | None:
    """None unless the pages hold one product each, with a price that is beyond doubt."""
    found = _products(documents[0])
    if len(found) != 1:
        return None
    within, notes = found[0], list[str]()
    objects = (held(match.node) for one in documents for match in select(within, one.root))
    products = [_own(one) for one in objects if isinstance(one, dict)]
    plain, *lists = json_samples(products, None)
    varied = (one for one in lists if re.search("(?i)variant|sku|size", one.variants or ""))
    finder = FieldFinder(sample := next(varied, plain), notes)
    fields = {name: spec for name, spec in finder.by_name().items() if name != "url"}
    try:
        fields |= {name: finder.by_example(name, value) for name, value in examples.items()}
        if "price" not in examples and not _is_sure(fields.get("price"), sample):
            return None
        key = given.get("key") or next(name for name in ("id", "sku", "title") if name in fields)
        fields[key].pop("optional", None)
        settings = {"key": key} | finder.notation(fields, given)
    except (UserError, KeyError, StopIteration):
        return None
    notes.append("The values come from JSON inside the page. Compare the price with the shop's.")
    page = {"within": within} | ({"variants": sample.variants} if sample.variants else {})
    return Scaffold(settings, page=page, fields=fields, notes=notes)


def _is_sure(price: Spec | None, sample: FeedSample) -> bool:
    """With nothing visible to compare, a second price or a number without cents is doubt."""
    if price is None:
        return False
    own = (place for place in sample.places if not is_the_parents(place))
    others = (place for place in own if re.search("price|discount", names.words_of(place)))
    numbers = {p for p in others if any(re.search("[1-9]", str(v)) for v in sample.values(p))}
    has_cents = any(re.search(r"\d[.,]\d", str(value)) for value in sample.values(price["json"]))
    return numbers <= {price["json"], price.get("sale")} and (has_cents or "minor_units" in price)


def _products(document: Document) -> list[str]:
    """The selectors of objects with a name and a price. Those in lists are other products."""
    found = []
    for script in document.root.css("script:not([src])"):
        state, name = _STATE.match(script.text()), script.attrs.get("id") or ""
        if state:
            css = f'script:contains("window.{state[1]}")'
        elif (
            script.attrs.get("type") == "application/json" and name.replace("-", "_").isidentifier()
        ):
            css = f"script#{name}"
        else:
            continue
        for match in select(f"{css}::json(@)", document.root)[:1]:
            found += [f"{css}::json({path})" for path in _paths(held(match.node), "@")]
    return found


def _paths(value: Any, path: str) -> Iterator[str]:
    if not isinstance(value, dict) or path.count(".") > _DEPTH:
        return
    own = [key for key, inner in value.items() if isinstance(inner, str)]
    if names.named("title", own) and names.prices(value):
        yield path.removeprefix("@.")
    else:
        for key, inner in value.items():
            yield from _paths(inner, f"{path}.{json_key(key)}") if key != PARENT else ()


def _own(product: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in product.items() if key != PARENT}
