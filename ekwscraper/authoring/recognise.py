"""The fields that most products have, and the ways in which a page may show each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from ekwscraper.authoring.examples import text_clue
from ekwscraper.authoring.product import Clue, ProductPage, Spec
from ekwscraper.authoring.propose import candidates, own_name
from ekwscraper.reading.catalogue import furniture, stock_words
from ekwscraper.reading.catalogue.fields import name_for, plain
from ekwscraper.reading.catalogue.labels import PRICES
from ekwscraper.reading.catalogue.nodes import Match, class_names, lineage, text_of
from ekwscraper.reading.catalogue.urls import url_words, words
from ekwscraper.reading.values import currencies

Recogniser = Callable[[ProductPage], Clue | None]

_CODE = re.compile(r"(?=.*\d|[A-Z_-]{4,}$)\w[\w./#+ -]{1,38}\w")
_NUMBER = r"[ .-]*(?:code|no|number|nr|nummer|id|#)\.?"
_LABELS = {
    "sku": rf"sku|asin|(?:product|item|article|art|artikel|catalog(?:ue)?|stock|bestell){_NUMBER}"
    r"|code|kod(?: produktu| towaru)?|indeks|symbol|n(?:r|umer)\.? (?:kat\w*|art\w*|ref\w*)\.?"
    r"|r[eé]f(?:[eé]rence|erencia)?\.?|c[oó]digo|codice(?: \w+)?|kód(?: \w+)?|артикул|код товара",
    "gtin": r"(?:kod )?(?:ean|upc|gtin|isbn)(?:[ -]?13)?|barcode|kod kreskowy",
    "mpn": rf"mpn|(?:manufacturer |mfr\.? )?(?:part|model){_NUMBER}|kod producenta",
    "brand": r"brand|marka|marke|marque|marca|manufacturer|producent|hersteller",
    "author": r"authors?|autor(?:zy)?|auteur",
}
_CLASSES = {"brand": ("brand", "manufacturer", "vendor"), "author": ("author",)}
_MARKUP = {
    "sku": ("sku", "offers.sku", "productID"),
    "gtin": ("gtin", "gtin13", "gtin12", "gtin14", "gtin8"),
    "mpn": ("mpn",),
    "brand": ("brand.name", "brand"),
    "title": ("name",),
}
_STOCK_NAMES = re.compile("stock|availab|dostep|magazyn|lager|dispo|inventory", re.IGNORECASE)
_EMPHASIS = ("b", "strong", "em", "i")
_FLAG = {"type": "boolean"}
_LONGEST_VALUE, _MOST_EXTRAS, _BESIDE = 120, 12, 200


def recognisers(name: str) -> list[Recogniser]:
    """In the order of preference."""
    marked_up = [partial(_marked_up, name, path) for path in _MARKUP.get(name, ())]
    if name == "title":
        return [_heading, *marked_up]
    if name == "in_stock":
        return [_marked_up_stock, _shown_stock]
    if name == "sku":  # A shop that has no code of its own goes by the bar code.
        return [*marked_up, partial(_labelled, "sku"), _named_code, partial(_labelled, "gtin")]
    named = [partial(_named, name)] if name in _CLASSES else []
    return [*marked_up, partial(_labelled, name), *named]


def _heading(page: ProductPage) -> Clue | None:
    if page.heading is None:
        return None
    own = words(page.heading.text)
    witness = "the page's title" if any(own in words(n) for n in page.names) else "its heading"
    return text_clue(page, "title", page.heading.text, witness)


def _marked_up(name: str, path: str, page: ProductPage) -> Clue | None:
    texts = {one.match.text for one in page.marked_up(path)}
    if len(texts) != 1:
        return None
    clue = text_clue(page, name, texts.pop(), "the markup")

    def places() -> Iterator[Spec]:
        """A visible place is better, for the markup is then its witness."""
        for place in clue.places():
            css = place.get("css", "")
            if "pattern" in place or "::attr" in css or "schema" in place:
                break
            if name != "brand" and re.search(f"(?i)^::labelled|^h1|{name}|itemprop", css):
                yield place
        yield {"schema": path}

    return clue._replace(places=places)


def _labelled(name: str, page: ProductPage) -> Clue | None:
    for label, match in page.labelled:
        is_apt = len(match.text) < 60 if name in _CLASSES else _CODE.fullmatch(match.text)
        if is_apt and re.fullmatch(_LABELS[name], plain(label)):
            return _by_label(page, label, match)
    return None


def _by_label(page: ProductPage, label: str, match: Match) -> Clue:
    is_in_url = words(match.text) in url_words(page.origin.url or "")
    holders = (own_name(node) for node in lineage(match.node) if node.tag not in ("body", "html"))
    places = [{"css": f"{holder}::labelled({label})"} for holder in ("", *filter(None, holders))]
    return Clue(match.text, "its URL" if is_in_url else "its label", lambda: places[:5])


def _named_code(page: ProductPage) -> Clue | None:
    for node in page.body.css("[class*=sku i], [id*=sku i], [class*=product-code i]"):
        text = Match(node).text
        is_code = _CODE.fullmatch(text) and " " not in text
        if is_code and not page.document.state(node) and page.display.is_own(node):
            return text_clue(page, "sku", text, "its class")
    return None


def _named(name: str, page: ProductPage) -> Clue | None:
    """An element that is called so, right beside the product's name."""
    for start, _, holder in page.display.visible.runs:
        for node in islice(lineage(holder), 2) if page.display.distance(start) < _BESIDE else ():
            found = re.fullmatch(r"((?:by|von|de) )?(.{2,200})", text_of(node))
            css = own_name(node) or ""
            if found and re.split("[-_.#]", css)[-1] in _CLASSES[name]:
                css = f"{node.tag}{css}"
                place = {"css": css, "max_length": 200}
                place |= {"pattern": f"(?:{found[1]})?(.+)"} if found[1] else {}
                return Clue(found[2], "its class", partial(list, [place]))
    return None


def _marked_up_stock(page: ProductPage) -> Clue | None:
    states = {one.match.text for one in page.marked_up("offers.availability")}
    is_in = stock_words.IN_MARKUP.get(states.pop()) if len(states) == 1 else None
    shown = {one.is_in for one in page.display.stock}
    if is_in is None or shown == {not is_in}:
        return None
    # The markup then fails to give this value, and is not used on any page.
    is_in = is_in or (page.display.can_be_bought and not shown)
    return Clue(is_in, "the markup", lambda: [{"schema": "offers.availability", **_FLAG}])


def _shown_stock(page: ProductPage) -> Clue | None:
    """Of two opposite statements, a style sheet may hide either."""
    shown = page.display.stock
    stated = (
        stock_words.IN_MARKUP.get(one.match.text) for one in page.marked_up("offers.availability")
    )
    if not shown or len({*(one.is_in for one in shown), *stated} - {None}) != 1:
        return None
    is_in, text, node, _ = shown[0]
    # After "In stock:" may come a 0.
    if text.endswith(":") if is_in else page.display.can_be_bought:
        return None
    on_card = {stock_words.says_in_stock(run[1]) for run in page.card.runs} if page.card else set()
    holders = [*lineage(node)][:3]
    labels = [label for label, match in page.labelled if match.text == text]
    # "Gift wrapping: available" is about something else, and "Available from 1 May" says more.
    if not all(re.search(stock_words.LABEL, plain(label)) for label in labels):
        return None
    if node.tag in _EMPHASIS and node.parent and text_of(node.parent) != text and not labels:
        return None
    if is_in in on_card:
        witness = "its card"
    elif labels or any(_STOCK_NAMES.search(name) for n in holders for name in class_names(n)):
        witness = "its label or class"
    elif len(shown) > 1:
        witness = "a second place on the page"
    else:
        return None

    def places() -> Iterator[Spec]:
        ways = [(n, "") for n in holders if Match(n).text == text] or [(node, "::text")]
        found = [one for way in ways for one in candidates(way, page.body, "availability")]
        found.sort(key=lambda one: one[1])
        yield from (proposal.place | _FLAG for proposal, _ in found[:15] if not proposal.row)
        yield from ({"css": f"::labelled({label})", **_FLAG} for label in labels)

    return Clue(is_in, witness, places, text)


def further_fields(pages: list[ProductPage], taken: list[object]) -> dict[str, Recogniser]:
    """Labelled values that differ between the pages. `taken` are those that other fields read."""
    found = [
        {label: m for label, m in page.labelled[::-1] if _is_a_fact(label, m)} for page in pages
    ]
    counts = Counter(label for labels in found for label in reversed(labels))
    fields: dict[str, Recogniser] = {}
    for label, count in counts.most_common():
        texts = {labels[label].text for labels in found if label in labels}
        letters = unicodedata.normalize("NFKD", name_for(label).replace("ł", "l"))
        name = letters.encode("ascii", "ignore").decode().strip("_")
        is_read = all(text in taken for text in texts)
        if 2 * count >= len(pages) and len(texts) > 1 and name[:1].isalpha() and not is_read:
            fields.setdefault(name, partial(_with_label, label))
    return dict([*fields.items()][:_MOST_EXTRAS])


def _with_label(label: str, page: ProductPage) -> Clue | None:
    return next((_by_label(page, label, m) for one, m in page.labelled if one == label), None)


def _is_a_fact(label: str, match: Match) -> bool:
    """Not a price, the stock or a review, which need more care than a text gets."""
    return not (
        len(match.text) > _LONGEST_VALUE
        or len(label.split()) > 3
        or PRICES.search(label)
        or furniture.is_a_service(label)
        or re.fullmatch(stock_words.LABEL, plain(label))
        or re.search(currencies.sign_pattern(), match.text)
    )


def breadcrumbs(page: ProductPage) -> Clue | None:
    for node in page.body.css("[class*=breadcrumb i], [id*=breadcrumb i]"):
        trail = [Match(link).text for link in node.css("a")]
        is_own = page.heading and page.heading.text in trail
        if len(trail) > 1 and all(trail) and not is_own and (name := own_name(node)):
            place = {"css": f"{name} a", "many": True, "whole_page": True}
            return Clue(trail, "its breadcrumbs", partial(list, [place]))
    return None
