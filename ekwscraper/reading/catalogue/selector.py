"""Selectors as a definition writes them: CSS, with `::attr(name)` or `::text`, or XPath."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

Node = LexborNode

_PSEUDO = re.compile(r"(?P<css>.*?)::(?:(?P<own>text)|attr\((?P<attribute>[^()\s]+)\))", re.DOTALL)
_XPATH = re.compile(r"\.{0,2}/|\(|@|\.$|[a-z-]+\(")
_UNSHOWN = frozenset({"script", "style", "template", "noscript", "svg"})
_INLINE = re.compile(
    "a|abbr|b|bd[io]|big|cite|code|data|del|em|font|i|ins|label|mark|nobr|q|s|small|span|strike"
    "|strong|su[bp]|time|u|var|wbr"
)


class Match(NamedTuple):
    node: Node
    value: str | None = None
    """What was selected, unless that is the element's whole text."""
    shown: bool = True
    """False for an attribute or markup, which no visitor sees."""

    @property
    def text(self) -> str:
        return text_of(self.node) if self.value is None else " ".join(self.value.split())


Finder = Callable[[Node], list[Match]]


def select(selector: str, scope: Node) -> list[Match]:
    """The matches among `scope` and its descendants."""
    return _compile(selector)(scope)


def is_xpath(selector: str) -> bool:
    return bool(_XPATH.match(selector))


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
        elif top.is_element_node and top.tag not in _UNSHOWN:
            if not _INLINE.fullmatch(top.tag or ""):
                yield " "
                stack.append(" ")
            stack += [*top.iter(include_text=True)][::-1]


def texts(node: Node, skip: set[int]) -> Iterator[Node]:
    """The text nodes that say something, outside the nodes whose ids are in `skip`."""
    stack = [node]
    while stack:
        top = stack.pop()
        if top.mem_id in skip:
            continue
        if top.is_text_node:
            yield top
        elif top.tag not in _UNSHOWN:
            stack += [*top.iter(include_text=True, skip_empty=True)][::-1]


def lineage(node: Node | None) -> Iterator[Node]:
    """The element and those around it, from the inside out."""
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def describe(node: Node) -> str:
    """The element as a selector would name it."""
    attributes = node.attributes
    name = f"#{attributes['id']}" if attributes.get("id") else ""
    return ".".join([f"{node.tag}{name}", *(attributes.get("class") or "").split()])


@cache
def _compile(selector: str) -> Finder:
    if is_xpath(selector):
        from ekwscraper.reading.catalogue.xpath import compile_xpath

        return compile_xpath(selector)
    pseudo = _PSEUDO.fullmatch(selector.strip())
    css = (pseudo["css"] or "*" if pseudo else selector).replace(":contains(", ":lexbor-contains(")
    try:
        LexborHTMLParser("").css(css)
    except SelectolaxError:
        raise ValueError(
            f"{selector!r} is not a CSS selector. Check its brackets and quotes; only its end "
            "may be ::text or ::attr(name), and an XPath starts with // or ./"
        ) from None

    def elements(scope: Node) -> list[Node]:
        # An element comes once for each part of a selector list that it matches.
        found = scope.css(css)
        return list({node.mem_id: node for node in found}.values()) if "," in css else found

    if not pseudo:
        return lambda scope: [Match(node) for node in elements(scope)]
    if pseudo["own"]:
        return lambda scope: [Match(node, node.text(deep=False)) for node in elements(scope)]
    name = pseudo["attribute"].lower()
    return lambda scope: [
        Match(node, node.attrs[name] or "", shown=False)
        for node in elements(scope)
        if name in node.attrs
    ]


def check_selector(selector: str) -> str:
    _compile(selector)
    return selector


Selector = Annotated[str, AfterValidator(check_selector)]
