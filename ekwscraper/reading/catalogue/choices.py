"""Variants that a page offers, and that its definition does not read."""

import re

from ekwscraper.messages import Message
from ekwscraper.reading.catalogue.data import is_data
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.furniture import around, holds_other_products
from ekwscraper.reading.catalogue.nodes import Node, describe, lineage
from ekwscraper.reading.outcome import Violation
from ekwscraper.reading.refusals import changed

UNREAD_VARIANTS = "unread_variants"

_CHOICES = "select, input[type=radio], [data-role=swatch-options]"
_CART = re.compile(r"cart|basket|koszyk|panier|warenkorb|variation", re.IGNORECASE)
_VARIANTS = re.compile(r"variant|variation", re.IGNORECASE)
_NO_VARIANT = re.compile(r"qty|quantity|rating|country|currency|language|shipping", re.IGNORECASE)


def offers_a_choice(scope: Node) -> bool:
    """Whether the form to buy with has a list or radio buttons, other than for the quantity."""
    return any(
        any(map(_is_for_buying, lineage(choice)))
        and not any(map(holds_other_products, around(choice, scope)))
        for choice in scope.css(_CHOICES)
        if not _NO_VARIANT.search(choice.attrs.get("name") or "")
    )


def unread_variants(row: Extraction) -> Violation | None:
    """A note, since the record is right for the variant that the page shows."""
    layout, price = row.layout, row.definition.roles.get("price")
    is_settled = layout.variants is False and "variants" in layout.model_fields_set
    has_rows = any(spec.parts for spec in layout.fields.values())
    if not price or is_settled or has_rows or layout.each or is_data(row.scope):
        return None
    if not (offers_a_choice(row.scope) or _has_several_prices(row)):
        return None
    message = Message(
        "The page offers variants, and only the one that it shows is read. Set page.variants to "
        "where the others are, or to false if this one is enough."
    )
    return changed(UNREAD_VARIANTS, message).violation


def _has_several_prices(row: Extraction) -> bool:
    if "schema.org" not in row.document.page.text:
        return False
    paths = ("offers.price", "offers.lowPrice", "offers.highPrice")
    found = [one for path in paths for one in row.marked_up(path)]
    found += row.marked_up("ProductGroup.hasVariant.offers.price")
    return len({re.sub(r"\D", "", one.match.text).strip("0") for one in found} - {""}) > 1


def _is_for_buying(node: Node) -> bool:
    if node.tag == "form":
        return bool(_CART.search(f"{describe(node)} {node.attrs.get('action')}"))
    return node.tag not in ("body", "html") and bool(_VARIANTS.search(describe(node)))
