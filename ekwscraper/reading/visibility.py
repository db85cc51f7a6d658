"""What of a page a visitor does not see, or sees struck through. Every HTML reader asks here."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

UNSHOWN = frozenset({"script", "style", "template", "noscript", "svg"})
"""Elements whose text is never drawn as a page's text."""

_EFFECT = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|line-through"
    r"|opacity\s*:\s*0(?![.\d]*[1-9])|font-size\s*:\s*0(?![.\d]*[1-9])"
)
_CLASSES = {
    "hidden": {"hidden", "hide", "is-hidden", "d-none", "invisible", "ng-hide"},
    "struck": {"strike", "strikethrough", "line-through", "text-decoration-line-through"},
}
_SUSPECTS = (
    "del, s, strike, [hidden], [style], [class*=hid], [class*=strike], [class*=line-through], "
    ".d-none, .invisible"
)
_NONE = frozenset[str]()
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?!hidden)")
_NO_CONDITION = re.compile(
    r"@media\s+(?:print\s*,\s*)?(?:only\s+)?(?:screen|all)\s*(?:,[^{};]*+)?\{"
    r"|@(?:import|charset)[^;{}]*+;",
    re.I,
)
_NOT_PLAIN_RULES = re.compile(
    r"/\*.*?(?:\*/|\Z)|@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}", re.DOTALL
)


class Visibility:
    def __init__(self, root: LexborNode) -> None:
        self._root = root
        self._states: dict[int, frozenset[str]] = {}
        self._plain: set[int] = set()
        self._matches: dict[str, set[LexborNode]] = {}

    def survey(self, region: LexborNode) -> None:
        """Clears the region's ordinary elements at once, which spares asking about each."""
        if self.state(region):
            return
        plain = {node.mem_id for node in region.traverse()}
        for marked in self.marked(region):
            plain -= {node.mem_id for node in (*lineage(marked), *marked.traverse())}
        self._plain |= plain

    def marked(self, region: LexborNode) -> list[LexborNode]:
        """The elements of the region that are hidden or struck themselves, or else all of it."""
        if self.state(region):
            return [region]
        styled = (node for nodes in self._styled.values() for node in nodes)
        # By id, since == compares the nodes' whole HTML.
        inside = (node for node in styled if region.mem_id in (n.mem_id for n in lineage(node)))
        suspects = [*region.css(_SUSPECTS), *inside]
        return [node for node in suspects if self.own_state(node)]

    def is_cleared(self, node: LexborNode) -> bool:
        """Whether a survey found nothing hidden or struck in the element or around it."""
        return node.mem_id in self._plain

    def state(self, node: LexborNode | None) -> frozenset[str]:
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
            if own := self.own_state(element):
                state = state.union(own)
            self._states[element.mem_id] = state
        return state

    def own_state(self, element: LexborNode) -> list[str]:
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
            found += map(_kind, _effects(style))
        if classes := attributes.get("class"):
            found += _by_class(classes)
        return found

    @cached_property
    def _styled(self) -> dict[str, set[LexborNode]]:
        """The elements that the page's own style sheets hide or strike."""
        found: dict[str, set[LexborNode]] = {}
        for sheet in self._root.css("style"):
            if sheet.attrs.get("media") == "print" or (sheet.parent or sheet).tag == "noscript":
                continue
            for css, effect, exceptions in _rules(sheet.text()):
                if nodes := self._matching(css):
                    nodes = nodes.difference(*map(self._matching, exceptions()))
                if effect == "font-size":
                    # On a box it only closes the gaps between elements, which set their own size.
                    nodes = {node for node in nodes if node.text(deep=False, strip=True)}
                found.setdefault(_kind(effect), set()).update(nodes)
        return found

    def _matching(self, css: str) -> set[LexborNode]:
        if css not in self._matches:
            self._matches[css] = set()
            # Most of a site's rules are for its other pages, and a search takes long.
            if any(names <= self._classes for names in _classes_needed(css)):
                with suppress(SelectolaxError):
                    self._matches[css] = set(self._root.css(css))
        return self._matches[css]

    @cached_property
    def _classes(self) -> set[str]:
        lists = {node.attrs.get("class") or "" for node in self._root.css("[class]")}
        return set(" ".join(lists).lower().split())


def remove_unseen(tree: LexborHTMLParser, also: str) -> None:
    """Leaves the text that a visitor takes for standing, without what the selector `also` finds."""
    marked = Visibility(tree.root).marked(tree.root) if tree.root else []
    for node in *marked, *tree.css(", ".join([*UNSHOWN, "select", also])):
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element and those around it, from the inside out."""
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


@lru_cache(maxsize=4096)
def _by_class(classes: str) -> tuple[str, ...]:
    names = set() if _SHOWN_ON_WIDE_SCREENS.search(classes) else set(classes.split())
    return tuple(kind for kind, known in _CLASSES.items() if names & known)


@lru_cache(maxsize=4096)
def _classes_needed(css: str) -> list[set[str]]:
    """For each selector of the list, the classes without which it finds nothing."""
    parts = [""] if re.search(r"[(\[\\]", css) else css.lower().split(",")
    return [set(re.findall(r"\.([-\w\x80-\U0010ffff]+)", part)) for part in parts]


def _effects(style: str) -> list[str]:
    """The properties by which these declarations hide an element, and line-through."""
    names = [found.partition(":")[0].strip() for found in _EFFECT.findall(style.lower())]
    return [name for name in names if name != "opacity" or "animation" not in style]


def _kind(effect: str) -> str:
    return "struck" if effect == "line-through" else "hidden"


@lru_cache(maxsize=32)
def _rules(sheet: str) -> list[tuple[str, str, Callable[[], list[str]]]]:
    """Each selector that hides or strikes, how, and the selectors that undo that."""
    plain = _NOT_PLAIN_RULES.sub("", _NO_CONDITION.sub("", sheet))
    rules = [rule.rpartition("{")[::2] for rule in plain.split("}")]
    return [
        (css.strip(), effect, cache(partial(_overriding, effect, rules, number)))
        for number, (css, style) in enumerate(rules)
        if css
        for effect in _effects(style)
    ]


def _overriding(name: str, rules: list[tuple[str, str]], number: int) -> list[str]:
    """Only the rules that surely win, as `.tab.active` does over an earlier `.tab`."""
    (css, style), later = rules[number], rules[number + 1 :]
    if name == "line-through" or "!important" in style:
        return []
    others = (one for theirs, other in later if f"{name}:" in other for one in theirs.split(","))
    own = "|".join(re.escape(one.strip()) for one in css.split(","))
    narrower = filter(re.compile(rf"(?:{own})(?![\w-])[^ >+~]*\s*$").search, others)
    return [f"[style*='{name}:']", *narrower]
