"""Elements of a parsed page, and their text as a visitor sees it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ekwscraper.reading.visibility import UNSHOWN
from ekwscraper.reading.visibility import lineage as lineage

Node = LexborNode

INLINE = re.compile(
    "a|abbr|b|bd[io]|big|cite|code|data|del|em|font|i|ins|label|mark|nobr|q|s|small|span|strike"
    "|strong|su[bp]|time|u|var|wbr"
)
_RAISED = {
    "sup": str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"),
    "sub": str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋"),
}


class Match(NamedTuple):
    node: Node
    value: str | None = None
    """What was selected, unless that is the element's whole text."""
    shown: bool = True
    """False for an attribute or markup, which no visitor sees."""
    parts: tuple[Node, ...] = ()
    """The label and the nodes that a labelled value was read from."""

    @property
    def text(self) -> str:
        return text_of(self.node) if self.value is None else " ".join(self.value.split())


Finder = Callable[[Node], list[Match]]


def text_of(node: Node) -> str:
    """The text as a browser lays it out: no scripts, and a space where a block ends."""
    child = node.first_child
    if child is not None and child.is_text_node and child.next is None:
        return " ".join((child.text_content or "").split())
    return " ".join("".join(pieces(node)).split())


def pieces(node: Node) -> Iterator[str]:
    stack: list[Node | str] = [*reversed([*node.iter(include_text=True)])]
    while stack:
        top = stack.pop()
        if isinstance(top, str):
            yield top
        elif top.is_text_node:
            yield top.text_content or ""
        elif top.tag in _RAISED and (digits := _raised_digits(top)):
            yield digits
        elif top.is_element_node and top.tag not in UNSHOWN:
            if not INLINE.fullmatch(top.tag or ""):
                yield " "
                stack.append(" ")
            stack += [*top.iter(include_text=True)][::-1]


def _raised_digits(node: Node) -> str | None:
    """After a digit they must not join it: 1<sup>1</sup>/<sub>2</sub> is not 11/2."""
    before, after = (other.text() if other else "" for other in (node.prev, node.next))
    own = node.text()
    if not before[-1:].isdecimal():
        return None
    if re.fullmatch(r"\d+[/⁄]\d+", own) or (own.isdecimal() and after.startswith(("/", "⁄"))):
        return f" {own}"
    return own.translate(_RAISED[node.tag or ""]) if own.lstrip("-").isdecimal() else None


def texts(node: Node, skip: set[int]) -> Iterator[Node]:
    """The text nodes that say something, outside the nodes whose ids are in `skip`."""
    stack = [node]
    while stack:
        top = stack.pop()
        if top.mem_id in skip:
            continue
        if top.is_text_node:
            yield top
        elif top.tag not in UNSHOWN:
            stack += [*top.iter(include_text=True, skip_empty=True)][::-1]


def holds(outer: Node, inner: Node) -> bool:
    """Whether it is the element or lies around it. `==` would compare their HTML."""
    return any(node.mem_id == outer.mem_id for node in lineage(inner))


def children(node: Node | None) -> list[Node]:
    """Its elements, without the comments between them."""
    return [child for child in node.iter() if child.is_element_node] if node else []


def previous(node: Node) -> Node | None:
    """The element before it."""
    other = node.prev
    while other is not None and not other.is_element_node:
        other = other.prev
    return other


def following(node: Node) -> Node | None:
    """The element after it."""
    other = node.next
    while other is not None and not other.is_element_node:
        other = other.next
    return other


def class_names(node: Node) -> list[str]:
    """Its classes, and whatever else names it."""
    attributes = node.attributes
    names = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa")
    return " ".join(attributes.get(name) or "" for name in names).split()


def describe(node: Node) -> str:
    """The element as a selector would name it."""
    attributes = node.attributes
    name = f"#{attributes['id']}" if attributes.get("id") else ""
    return ".".join([f"{node.tag}{name}", *(attributes.get("class") or "").split()])
