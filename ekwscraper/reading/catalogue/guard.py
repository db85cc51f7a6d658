"""Text that no field read, and that could change what the fields mean."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ekwscraper.messages import N_, Message
from ekwscraper.reading.catalogue import furniture, price_words
from ekwscraper.reading.catalogue.amounts import ShownAmount
from ekwscraper.reading.catalogue.data import is_data
from ekwscraper.reading.catalogue.display import NEAR, Display
from ekwscraper.reading.catalogue.extract import Extraction
from ekwscraper.reading.catalogue.fields import FieldSpec, Value, plain
from ekwscraper.reading.catalogue.labels import GROSS, PRICES, SAYS_NET, TAX_WORDS, without_label
from ekwscraper.reading.catalogue.nodes import (
    Match,
    Node,
    describe,
    following,
    holds,
    lineage,
    previous,
    text_of,
    texts,
)
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.catalogue.visible_text import VisibleText
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.refusals import changed, implausible, quoted
from ekwscraper.reading.values import currencies

_SAYS_NOTHING = re.compile(r"[\s.,:;|·•*()/–—-]*(?:[-−–] ?\d\d? ?%\)?)?")
_WORD = re.compile(r"[a-z]{3,}")
_NOT_DATA = frozenset({"a", "aside", "button", "footer", "form", "nav"})
_CONTROLS = frozenset({"a", "button", "label", "option"})
_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
_SENTENCE, _PARAGRAPH, _NAME = 40, 200, 6

_UNREAD = N_("{text} in {element} is not read. Give it a field, or list it in ignore_text.")
_FORMER = N_(
    "{text} in {element} is shown as a former price. Read the current one in another layout, or "
    "add struck: true if you want the former one."
)
_SHOWN = N_(
    "{place} gives no price, but the page shows {text} in {element}. If that is the price, "
    "read it there in another layout. If not, list that element in ignore."
)
_MOVED = N_(
    "Nothing matches {place}, but {text} in {element} could be the value. If it is not, "
    "list that element in ignore."
)


class Leftover(NamedTuple):
    field: str
    node: Node
    text: str
    refusal: Refusal


def guard(extraction: Extraction) -> None:
    """Adds a violation for such text. A field that failed explains what it left unread."""
    if extraction.violations:
        return
    if leftover := next(leftovers(extraction), None):
        extraction.refuse(leftover.refusal, leftover.field)
    else:
        _check_price_is_current(extraction)
        _check_no_price_is_shown(extraction)


def leftovers(extraction: Extraction) -> Iterator[Leftover]:
    layout, scope = extraction.layout, extraction.scope
    extraction.read.update(m.node.mem_id for css in layout.ignore for m in select(css, scope))
    for name, check, region, spec in _regions(extraction):
        for node, text in _unread(extraction, region):
            # A former price, or what no visitor sees, says nothing against the values.
            is_spare = extraction.document.state(node) or _is_expected(extraction, node, text, spec)
            if not (is_spare or (spec and _is_no_price(extraction, name, node, text))):
                yield Leftover(name, node, text, changed(check, _about(_UNREAD, text, node)))
    yield from _elsewhere(extraction)


def _about(template: str, text: str, node: Node, place: str | None = None) -> Message:
    return Message(template, text=quoted(text), element=describe(node), place=place)


def _regions(extraction: Extraction) -> Iterator[tuple[str, str, Node, Value | None]]:
    layout, scope = extraction.layout, extraction.scope
    for name, table in extraction.tables.values():
        yield name, "unread_row", table, None
        if any(node.mem_id not in extraction.read for node in table.css("template, svg tr")):
            message = Message(
                "The table holds rows that are not drawn. If none count, ignore the template."
            )
            extraction.refuse(changed("unread_row", message), name)
    for css in layout.guard or ():
        if not (found := select(css, scope)):
            message = Message("Nothing matches the guarded {place}.", place=css)
            extraction.refuse(changed("missing", message), "guard")
        yield from (("guard", "unread_text", match.node, None) for match in found)
    for name, spec, node in extraction.prices if layout.guard is None else ():
        box = node.parent
        if box is None or node.mem_id == scope.mem_id:
            continue
        # Where the price has no box of its own, its neighbours are the loose words around it.
        loose = [n for n in box.iter(include_text=True) if n.is_text_node]
        for region in loose if box.mem_id == scope.mem_id else [box]:
            yield name, "unread_text", region, spec


def _unread(extraction: Extraction, region: Node) -> Iterator[tuple[Node, str]]:
    for node in texts(region, extraction.read):
        text = " ".join((node.text_content or "").split())
        ignored = _SAYS_NOTHING.fullmatch(text) or plain(text) in extraction.layout.ignored
        if node.parent and not ignored:
            yield node.parent, text


def _is_expected(extraction: Extraction, node: Node, text: str, spec: Value | None) -> bool:
    """Whether it is a title or, beside a price, its label, its currency or mere praise."""
    if spec is None:
        return furniture.is_plain_title(node, text)
    if spec.tax is None:
        text = GROSS.sub("", text)
    text = furniture.without_praise(text)
    for _, price, _ in extraction.prices:
        text = without_label(text, price)
    if _SAYS_NOTHING.fullmatch(text):
        return True
    return not re.search(r"\d", text) and extraction.converter.amount(f"{text} 1", spec) == 1


def _is_no_price(extraction: Extraction, name: str, node: Node, text: str) -> bool:
    """Whether it tells of a reduction, or is mere words beside a price that is left empty."""
    price = extraction.values.get(name, 0)
    if price is None:
        return not re.search(r"\d", text)
    around = _amounts_around(extraction, node)
    amounts = [amount for amount in around if holds(node, amount.node)]
    rest = text
    for amount in amounts:
        rest = rest.replace(amount.numeral, "", 1).replace(amount.sign, "", 1)
    remarks = [amount for amount in around if price_words.is_a_remark(amount.before)]
    if any(holds(read, one.node) for _, _, read in extraction.prices for one in remarks):
        return False
    is_spare = all(a in remarks or (a.kind == "former" and a.value != price) for a in amounts)
    is_bare = amounts and _SAYS_NOTHING.fullmatch(price_words.without_labels(rest))
    return is_spare and bool(is_bare or (remarks and price_words.is_a_remark(rest)))


def _check_price_is_current(extraction: Extraction) -> None:
    """A style sheet that the reader never sees may be all that strikes a former price."""
    role = extraction.definition.roles.get("price")
    for name, spec, node in extraction.prices:
        if name != role or spec.struck:
            continue
        own = [
            amount
            for amount in _amounts_around(extraction, node)
            if amount.value == extraction.values.get(name) and holds(node, amount.node)
        ]
        if own and all(amount.kind == "former" for amount in own):
            extraction.refuse(changed("struck", _about(_FORMER, text_of(node), node)), name)


def _check_no_price_is_shown(extraction: Extraction) -> None:
    """A price that is gone from the markup or the JSON is not null while a visitor sees one."""
    name, scope = extraction.definition.roles.get("price", ""), extraction.scope
    if extraction.values.get(name, 0) is not None or extraction.variant or is_data(scope):
        return
    spec = extraction.layout.fields[name]
    if not spec.is_in_markup:
        return
    display = Display(extraction.document, scope, heading=None)
    for amount in extraction.converter.amounts(display.amounts, spec):
        is_read = any(node.mem_id in extraction.read for node in lineage(amount.node))
        is_near = display.distance(amount.start) <= NEAR
        if amount.is_plain and amount.value and is_near and not is_read:
            message = _about(_SHOWN, amount.numeral, amount.node, spec.schema_ or spec.selector)
            extraction.refuse(changed("moved", message), name)
            return


def _amounts_around(extraction: Extraction, node: Node) -> list[ShownAmount]:
    boxes = [node, *islice(furniture.around(node, extraction.scope), 3)]
    boxes += [extraction.scope] if len(boxes) < 4 else []
    small = [box for box in boxes if len(box.text(strip=True)) <= _PARAGRAPH]
    box = (small or boxes[:1])[-1]
    # A sale may bring a box of its own.
    beside = (previous(box), box, following(box)) if box.mem_id != extraction.scope.mem_id else ()
    priced = [one for one in beside if one and (one is box or _is_a_price_box(one))]
    return VisibleText(extraction.document, *(priced or [box])).amounts


def _is_a_price_box(node: Node) -> bool:
    """Whether it holds an amount with a price's label, and no other words."""
    if len(node.text(strip=True)) > _SENTENCE:
        return False
    words, count = re.subn(rf"\d|{currencies.sign_pattern()}", "", text_of(node))
    return bool(count and _SAYS_NOTHING.fullmatch(price_words.without_labels(words)))


def _elsewhere(extraction: Extraction) -> Iterator[Leftover]:
    """Elsewhere in the data's region, new text is harmless unless it is one of these."""
    for node, text in _notes_on_tax(extraction):
        message = Message(
            "The page says {text}, but no price is declared with tax: net. If it is "
            "about something else, list it in ignore_text.",
            text=quoted(text),
        )
        yield Leftover(extraction.prices[0][0], node, text, implausible("price_label", message))
    for name, spec, scope in extraction.absent:
        for node, text in _unread(extraction, scope):
            if _could_be(extraction, name, spec, Match(node, text), scope):
                message = _about(_MOVED, text, node, spec.selector)
                yield Leftover(name, node, text, changed("moved", message))


def _notes_on_tax(extraction: Extraction) -> Iterator[tuple[Node, str]]:
    """Notes that the prices are net. Outside the data's region, one must speak of prices."""
    document, taxes = extraction.document, {spec.tax for _, spec, _ in extraction.prices}
    if not taxes or "net" in taxes:
        return
    searches = [(extraction.scope, False)]
    if not extraction.layout.each and any(word in document.page.text for word in TAX_WORDS):
        searches.append((document.root, True))
    for region, is_outside in searches:
        for node, text in _unread(extraction, region):
            is_apt = not is_outside or (PRICES.search(text) and node.tag not in _CONTROLS)
            if is_apt and SAYS_NET.search(text) and not document.state(node):
                yield node, text


def _could_be(
    extraction: Extraction, name: str, spec: FieldSpec, match: Match, scope: Node
) -> bool:
    """Whether unread text is named or shaped like an optional value that was not found."""
    around = list(furniture.around(match.node, scope))
    if any(node.tag in _NOT_DATA for node in around[1:]) or match.node.tag in _HEADINGS:
        return False
    if furniture.is_about_something_else(match.node, scope, name):
        return False
    names = " ".join(map(describe, around)).casefold()
    stems = [word[:4] for word in _WORD.findall(name.rpartition(".")[2])]
    if stems and all(stem in names for stem in stems):
        return True
    if spec.shape != "one" or match.node.tag in _NOT_DATA:
        return False
    if spec.max_length:  # A short text has no shape to know it by.
        return False
    if spec.kind == "text" and not spec.pattern:
        # A redesign shows on many pages, so it is enough to notice it on some.
        read = (v for v in extraction.values.values() if isinstance(v, str) and len(v) >= _NAME)
        is_about_it = any(value in match.text for value in read)
        return len(match.text) >= (_SENTENCE if is_about_it else _PARAGRAPH)
    if spec.struck and "struck" not in extraction.document.state(match.node):
        return False
    if spec.kind == "url" or match.text.isdecimal():  # any word is a link, any number a count
        return False
    try:
        extraction.converter.one(match, spec)
    except Refusal:
        return False
    return True
