"""A page, parsed once, and what of it a visitor would not take at face value."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from ekwscraper.reading.catalogue.nodes import Match, Node, lineage, texts
from ekwscraper.reading.page import RawPage

_HIDING = r"display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|font-size)\s*:\s*0(?![.\d])"
_STYLES = {"hidden": re.compile(_HIDING, re.I), "struck": re.compile("line-through", re.I)}
_CLASSES = {
    "hidden": {"hidden", "hide", "is-hidden", "d-none", "invisible"},
    "struck": {"strike", "strikethrough", "line-through", "text-decoration-line-through"},
}
_SUSPECTS = (
    "del, s, strike, [hidden], [style], [class*=hid], [class*=strike], [class*=line-through], "
    ".d-none, .invisible"
)
_NONE = frozenset[str]()
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?!hidden)")
_NOT_PLAIN_RULES = re.compile(
    r"/\*.*?(?:\*/|\Z)|@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}", re.DOTALL
)


class Document:
    def __init__(self, page: RawPage, encoding: str | None = None) -> None:
        # A copy, since the page's memo holds this: a cycle would keep every parsed tree alive.
        self.page = replace(page, encoding=encoding or page.encoding)
        self._tree = LexborHTMLParser(self.page.text)
        assert self._tree.root is not None
        self.root: Node = self._tree.root
        self._states: dict[int, frozenset[str]] = {}
        self._plain: set[int] = set()

    @cached_property
    def base(self) -> str:
        """What the page's links are relative to."""
        return self._link("base[href]") or self.address or self.page.url

    @cached_property
    def address(self) -> str | None:
        """Where the page lives. A saved page may not say."""
        if is_web(self.page.url):
            return self.page.url
        links = filter(None, map(self._link, ("link[rel=canonical]", "base[href]")))
        return next(filter(is_web, links), None)

    def survey(self, region: Node) -> None:
        """Clears the region's ordinary elements at once, which spares asking about each."""
        if self.state(region):
            return
        plain = {node.mem_id for node in region.traverse()}
        for suspect in [*region.css(_SUSPECTS), *(n for ns in self._styled.values() for n in ns)]:
            if self._own_state(suspect):
                plain -= {node.mem_id for node in (*lineage(suspect), *suspect.traverse())}
        self._plain |= plain

    def disguises(self, match: Match) -> frozenset[str]:
        """Whether the matched text, or part of it, is "hidden" or "struck"."""
        if match.node.mem_id in self._plain:
            return _NONE
        found = self.state(match.node)
        child = match.node.first_child
        if match.value is None and child and not (child.is_text_node and child.next is None):
            for text in texts(match.node, set()):
                found |= self.state(text.parent)
        return found

    def state(self, node: Node | None) -> frozenset[str]:
        """Whether the element is "hidden" or "struck", itself or by one around it."""
        if node is None or node.mem_id in self._plain:
            return _NONE
        unknown, state = [], _NONE
        for element in lineage(node):
            if element.mem_id in self._states:
                state = self._states[element.mem_id]
                break
            unknown.append(element)
        for element in reversed(unknown):
            if own := self._own_state(element):
                state = state.union(own)
            self._states[element.mem_id] = state
        return state

    def _own_state(self, element: Node) -> list[str]:
        tag = element.tag
        if tag in ("html", "body"):  # sites hide these until their scripts have loaded
            return []
        found = [kind for kind, nodes in self._styled.items() if element in nodes]
        if tag in ("del", "s", "strike"):
            found.append("struck")
        attributes = element.attributes
        if "hidden" in attributes:
            found.append("hidden")
        if style := attributes.get("style"):
            found += [kind for kind, pattern in _STYLES.items() if pattern.search(style)]
        if classes := attributes.get("class"):
            found += _by_class(classes)
        return found

    @cached_property
    def _styled(self) -> dict[str, set[Node]]:
        """The elements that the page's own style sheets hide or strike."""
        found: dict[str, set[Node]] = {}
        for sheet in self._tree.tags("style"):
            if sheet.attrs.get("media") == "print" or (sheet.parent or sheet).tag == "noscript":
                continue
            for kind, css in _rules(sheet.text()):
                try:
                    found.setdefault(kind, set()).update(self.root.css(css))
                except SelectolaxError:
                    continue
        return found

    def _link(self, css: str) -> str | None:
        href = node.attrs.get("href") if (node := self.root.css_first(css)) else None
        return resolve(self.page.url, href) if href else None


def is_web(url: str) -> bool:
    return url.startswith(("http:", "https:"))


def resolve(base: str, href: str) -> str | None:
    """The link's URL without its fragment, or None if it is not a URL."""
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _by_class(classes: str) -> tuple[str, ...]:
    names = set() if _SHOWN_ON_WIDE_SCREENS.search(classes) else set(classes.split())
    return tuple(kind for kind, known in _CLASSES.items() if names & known)


@lru_cache(maxsize=32)
def _rules(sheet: str) -> list[tuple[str, str]]:
    rules = [rule.rpartition("{") for rule in _NOT_PLAIN_RULES.sub("", sheet).split("}")]
    by_kind = {
        kind: [css.strip() for css, _, style in rules if css and pattern.search(style)]
        for kind, pattern in _STYLES.items()
    }
    return [(kind, css) for kind, selectors in by_kind.items() for css in selectors]
