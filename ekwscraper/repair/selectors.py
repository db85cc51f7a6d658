"""Selectors that might take an old one's place. Trying them is the caller's job."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, product

from ekwscraper.reading.catalogue.selector import Node, is_xpath, lineage, select
from ekwscraper.reading.propose import Proposal, candidates
from ekwscraper.repair.align import Holder, Pairing, names_of

MAX_RENAMINGS = 500

_TOKEN = re.compile(r"""(\[[^\]]*\]|:[\w-]+(?:\([^)]*\))?|[.#]?[A-Za-z_][\w-]*|>)""")
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*")
_NAMED_AT_THE_END = re.compile(r"[.#\[][^ >]*$")


def proposals(
    old: str, holders: list[Holder], pairing: Pairing, name: str, optional: bool = False
) -> list[Proposal]:
    """The most trustworthy first. The author's own selector, renamed, keeps what they knew."""
    costs: dict[Proposal, float] = {}
    for rank, holder in enumerate(holders[:3]):
        fresh = [
            (proposal, cost)
            for proposal, cost in candidates((holder.node, holder.pseudo), pairing.new_scope, name)
            # On a page without the value, a bare tag would find something else.
            if not optional or proposal.row or _NAMED_AT_THE_END.search(css_of(proposal.selector))
        ]
        edits = [] if is_xpath(old) else _edited(css_of(old), holder.node, pairing)
        for proposal, cost in *fresh, *((Proposal(css + holder.pseudo), c) for css, c in edits):
            costs[proposal] = min(cost + rank, costs.get(proposal, cost + rank))
    return sorted(costs, key=lambda proposal: (costs[proposal], proposal.selector))


def css_of(selector: str) -> str:
    return selector.partition("::")[0]


def attribute_of(selector: str) -> str | None:
    found = re.search(r"::attr\((.+)\)$|/@([\w-]+)$", selector)
    return found and (found[1] or found[2])


def either(old: str, new: str) -> str | None:
    """One selector for both, where a definition has no room for an alternative."""
    if is_xpath(old) or old.partition("::")[2] != new.partition("::")[2]:
        return None
    return f"{css_of(old)}, {new}"


def _edited(css: str, node: Node, pairing: Pairing) -> Iterator[tuple[str, float]]:
    near = [n for own in islice(lineage(node), 8) for n in (own, _previous(own)) if n]
    names = (name for n in near for name in names_of(n) if name not in pairing.old.names)
    new_names = [*dict.fromkeys(filter(_NAME.fullmatch, names))]
    tags = [*dict.fromkeys(n.tag for n in near[:4] if n.tag)]
    for one in css.split(",") if "(" not in css else [css]:
        options = [_options(part, new_names, tags) for part in _TOKEN.split(one.strip())]
        for choice in islice(product(*options), MAX_RENAMINGS):
            yield " ".join("".join(p for p, _ in choice).split()), 1 + sum(c for _, c in choice)
    others = (m.node for m in select(css, pairing.new_scope) if m.node.mem_id != node.mem_id)
    extra = {name for other in others for name in names_of(other)} - {*names_of(node)}
    yield from ((f"{css}:not({name})", 5) for name in sorted(extra) if _NAME.fullmatch(name))


def _options(part: str, names: list[str], tags: list[str]) -> list[tuple[str, float]]:
    """What a part of a selector may have become, and how unlikely that is."""
    if part == ">":
        return [(part, 0), (" ", 1)]
    if _NAME.fullmatch(part):
        costs = {name: _renaming_cost(part, name) for name in names}
        return [(part, 0), *sorted(costs.items(), key=lambda option: option[1])[:6]]
    if part.isalnum():
        return [(part, 0), *((tag, 2.5) for tag in tags if tag != part)]
    return [(part, 0)]


def _renaming_cost(old: str, new: str) -> float:
    """A name with digits is likely generated, and gone with the site's next build."""
    return 1.5 - SequenceMatcher(None, old, new).ratio() + 6 * any(map(str.isdigit, new))


def _previous(node: Node) -> Node | None:
    previous = node.prev
    while previous is not None and not previous.is_element_node:
        previous = previous.prev
    return previous
