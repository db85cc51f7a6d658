"""Accounts for the text beside a price, which the reader refuses unless a definition names it."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from ekwscraper.authoring.product import ProductPage, Spec
from ekwscraper.authoring.propose import own_name
from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.guard import Leftover, leftovers
from ekwscraper.reading.catalogue.nodes import Node, holds, lineage
from ekwscraper.reading.catalogue.selector import select

_CONTROLS = ("form", "button", "select", "label")
_MOST_ENTRIES = 10
_BY_THE_NAME = 200
"""In characters."""


def account_for_leftovers(definition: CatalogueDefinition, pages: list[ProductPage]) -> Spec:
    """`ignore` for elements whose text may vary, and `ignore_text` for the site's fixed words."""
    found = [
        (row, one)
        for page in pages
        for row in _rows(definition, page)
        for one in leftovers(row)
        if not _may_be_the_price(page, one)
    ]
    pages_with = Counter(text for _, text in {(row, one.text) for row, one in found})
    entries: dict[tuple[str, str], bool] = {}
    is_open = False
    for row, one in found:
        is_beside_price = one.refusal.violation.check == "unread_text"
        is_fixed = pages_with[one.text] > max(len(pages) / 2, 1)
        selector = _selector(row, one)
        if selector and (selector in _CONTROLS or not is_fixed):
            entries["ignore", selector] = is_beside_price
        elif is_fixed or not is_beside_price or not any(map(str.isdigit, one.text)):
            entries["ignore_text", one.text] = is_beside_price
        else:
            is_open = True
    made: Spec = {}
    if is_open or sum(entries.values()) > _MOST_ENTRIES:
        made["guard"] = []
    for (option, entry), is_beside_price in entries.items():
        if not (is_beside_price and "guard" in made):
            made.setdefault(option, []).append(entry)
    return made


def _may_be_the_price(page: ProductPage, leftover: Leftover) -> bool:
    """Ignoring it would publish no price for every product that shows its price this way."""
    if leftover.field != "price" or leftover.refusal.violation.check != "moved":
        return False
    first = next((amount for amount in page.display.amounts if amount.is_plain), None)
    if first is None or not first.value or page.display.distance(first.start) > _BY_THE_NAME:
        return False
    return holds(leftover.node, first.node) or holds(first.node, leftover.node)


def _rows(definition: CatalogueDefinition, page: ProductPage) -> Iterator[Extraction]:
    """The page's record, by the first layout that finds its fields."""
    for layout in definition.all_layouts.values():
        for region in select(layout.within, page.document.root)[:1]:
            row = Extraction(Converter(definition, page.document), layout, region.node)
            if not row.violations:
                yield row
                return


def _selector(row: Extraction, leftover: Leftover) -> str | None:
    """The outermost element around the text that holds no price, and can be named."""
    prices = {node for _, _, price in row.prices for node in lineage(price)} | {row.scope}
    around: list[Node] = [*takewhile(lambda node: node not in prices, lineage(leftover.node))]
    for node in reversed(around[:4]):
        name = node.tag if node.tag in _CONTROLS else own_name(node)
        if name and not any(match.node in prices for match in select(name, row.scope)):
            return name
    return None
