"""Turns a draft of one record a page into one of a record a variant, where pages have them."""

from dataclasses import replace

from ekwscraper.authoring.notation import find_currency
from ekwscraper.authoring.price_places import price_options
from ekwscraper.authoring.product import ProductPage, Spec, number_in
from ekwscraper.authoring.scaffold import Scaffold
from ekwscraper.reading.catalogue import markup
from ekwscraper.reading.catalogue.selector import select

_IN_FORM = "form.variations_form::attr(data-product_variations)::json(@)"
"""Where WooCommerce keeps them."""
_PRICES_IN_FORM = _IN_FORM.replace("(@)", "([].display_price)")
_CODES = ("sku", "productID", "gtin13", "gtin", "gtin12", "mpn")
_OF_ALL_VARIANTS = ("brand", "author", "categories")


def count_variants(page: ProductPage) -> int:
    return max(len(markup.variants(page.document.root)), len(select(_IN_FORM, page.body)))


def with_variants(made: Scaffold, page: ProductPage) -> list[Scaffold]:
    """Drafts that might read this page's variants, the fullest first."""
    variants = markup.variants(page.document.root)
    fields: dict[str, Spec]
    if len(variants) > 1:
        code = next((path for path in _CODES if markup.properties(variants, [path])), None)
        places = {"sku": code} if code else {"url": "offers.url"}
        places |= {"title": "name", "price": "offers.price"}
        fields = {name: {"schema": path} for name, path in places.items()}
        if not code and "css" in made.fields.get("sku", {}):  # They share the product's code.
            fields["sku"] = made.fields["sku"] | {"whole_page": True}
        fields |= {"in_stock": {"schema": "offers.availability"}}
    else:
        places = {"sku": "sku", "price": "display_price", "in_stock": "is_in_stock"}
        fields = {name: {"json": path} for name, path in places.items()}
        fields["title"] = made.fields.get("title", {"css": "h1"}) | {"whole_page": True}
        fields["variant"] = {"json": "join(', ', values(attributes))", "optional": True}
    # Other values, such as a weight, may be those of the variant that the page shows.
    for name in (name for name in _OF_ALL_VARIANTS if "css" in made.fields.get(name, {})):
        fields[name] = made.fields[name] | {"whole_page": True}
    offered = markup.properties(variants, ["offers", "price"])
    stated_prices = {number_in(one.match.text) for one in offered}
    shown = {amount.value for amount in page.display.amounts if amount.kind in ("current", "from")}
    if stated_prices and shown and shown.isdisjoint(stated_prices):
        return []
    # The page says "net" once, after the last amount of a range.
    prices = stated_prices or {number_in(one.text) for one in select(_PRICES_IN_FORM, page.body)}
    own = (one for one in page.display.amounts if one.kind == "current" and one.value in prices)
    terms = [price_options(one) for one in own]
    fields["price"] |= max(terms, key=len, default={"type": "money"})
    if made.fields.get("price", {}).get("optional"):
        fields["price"]["optional"] = True
    fields["in_stock"] |= {"type": "boolean"}
    settings = {"locale": "en", **made.settings, "key": next(iter(fields))}
    if "currency" not in settings:
        sign = next((amount.sign for amount in page.display.amounts), "")
        found = find_currency(page, sign, settings["locale"])
        settings["currency"] = next((o.currency for o in offered if o.currency), found and found[0])
    # Pages without variants keep their values where the first draft found them.
    usual = {
        name: {key: value for key, value in made.fields[name].items() if key in ("css", "schema")}
        for name in fields.keys() & made.fields.keys()
        if "json" in fields[name]
    }
    draft = replace(
        made,
        settings=settings,
        page={"variants": True if len(variants) > 1 else _IN_FORM} | (made.page if usual else {}),
        fields=fields,
        elsewhere=dict(sorted(usual.items())),
        witnesses={},
        notes=[note for note in made.notes if not note.startswith((*fields, "The key", "Check"))],
    )
    less = {name: spec for name, spec in fields.items() if name != "in_stock"}
    elsewhere = {name: place for name, place in draft.elsewhere.items() if name in less}
    lenient = fields | {"in_stock": fields["in_stock"] | {"optional": True}}
    drafts = [
        draft,
        replace(draft, fields=lenient),
        replace(draft, fields=less, elsewhere=elsewhere),
    ]
    return drafts + [_by_id(one) for one in drafts if "variant" in fields]


def _by_id(draft: Scaffold) -> Scaffold:
    """A variation with no code of its own repeats its product's, or has none."""
    usual = {"id": draft.elsewhere["sku"]} if "sku" in draft.elsewhere else {}
    optional_code = draft.fields["sku"] | {"optional": True}
    return replace(
        draft,
        settings=draft.settings | {"key": "id"},
        fields={"id": {"json": "variation_id"}} | draft.fields | {"sku": optional_code},
        elsewhere=usual | draft.elsewhere,
    )
