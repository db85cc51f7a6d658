"""Finds where one part of a definition went: on one page, and then tried on the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ekwscraper.reading.catalogue import tables
from ekwscraper.reading.catalogue.fields import plain
from ekwscraper.reading.catalogue.selector import Match, Node, select
from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.propose import Proposal
from ekwscraper.repair.align import Holder, Pairing, squeezed
from ekwscraper.repair.evidence import MIN_PAGES, Unproven
from ekwscraper.repair.selectors import attribute_of, proposals

_TABLES = "table, dl, ul, ol"


@dataclass(frozen=True)
class Part:
    name: str
    place: Proposal
    """Where the usual layout has it."""
    kind: Literal["text", "amount", "table", "box"]
    optional: bool = False
    several: bool = False

    @property
    def is_value(self) -> bool:
        return self.kind in ("text", "amount")

    def find(self, place: Proposal, scope: Node) -> list[Match]:
        found = select(place.selector, scope)
        if self.kind == "table":
            return [Match(match.node.css_first(_TABLES) or match.node) for match in found]
        if place.row is None or len(found) != 1:
            return found if place.row is None else []
        try:
            pair = tables.pairs(found[0].node).get(plain(place.row))
        except Refusal:
            return []
        return [pair.value] if pair else []


@dataclass(frozen=True)
class Spot:
    """A part on one subject's old and new page."""

    part: Part
    pairing: Pairing
    old_place: Proposal
    """The old page may have had an alternative layout."""

    @cached_property
    def old(self) -> list[Match]:
        return self.part.find(self.old_place, self.pairing.old_scope)

    @cached_property
    def targets(self) -> list[list[Holder]]:
        """For each old match, its new elements. Nothing if any of them changed or went."""
        pairing, attribute = self.pairing, attribute_of(self.old_place.selector)
        found = [
            pairing.value(match, attribute, self.part.kind == "amount") or self._as_row(match)
            if self.part.is_value
            else pairing.container(match.node)
            for match in self.old[:12]
        ]
        return found if all(found) else []

    def _as_row(self, match: Match) -> list[Holder]:
        """The text of a list's item is its label too, so no element holds the value alone."""
        is_item = self.old_place.row and match.value is not None
        return self.pairing.container(match.node) if is_item else []

    def is_hit_by(self, place: Proposal) -> bool:
        found = self.part.find(place, self.pairing.new_scope)
        if not self.targets or len(found) != len(self.old):
            return False
        return all(
            any(holder.node.mem_id == new.node.mem_id for holder in holders)
            and (not self.part.is_value or squeezed(new.text) == squeezed(old.text))
            for old, new, holders in zip(self.old, found, self.targets, strict=False)
        )

    def is_misread_by(self, place: Proposal) -> bool:
        """Whether it takes another element for the part, on the new page or on the old."""
        new, old = (
            self.part.find(place, scope)
            for scope in (self.pairing.new_scope, self.pairing.old_scope)
        )
        if self.targets and len(new) == len(self.old) and not self.is_hit_by(place):
            return True
        if not self.part.is_value or not old or (len(old) > 1 and not self.part.several):
            return False
        return [m.node.mem_id for m in old] != [m.node.mem_id for m in self.old]

    def is_lost(self) -> bool:
        """Another value in the old place is a change of value, and none of repair's business."""
        found, document = (
            self.part.find(self.part.place, self.pairing.new_scope),
            self.pairing.new.document,
        )
        if self.part.several:
            return bool(self.old) and not found
        if len(found) != 1:
            return bool(self.old or found)
        if not (self.old and self.part.is_value and found[0].shown):
            return False
        return document.disguises(found[0]) != self.pairing.old.document.disguises(self.old[0])


@dataclass(frozen=True)
class Move:
    place: Proposal
    note: str


def move(spots: Sequence[Spot]) -> Move | None:
    """None if the part is where it was. Raises Unproven if it went where nothing proves."""
    part = spots[0].part
    lost = [spot for spot in spots if spot.is_lost()]
    traced = [spot for spot in lost if spot.targets]
    if not lost or (part.optional and not traced) or not (part.optional or spots[0] in lost):
        return None
    if not traced:
        raise Unproven(f"No element of the new pages can be told to be the known {part.name}.")
    seed, others = traced[0], [spot for spot in spots if spot is not traced[0] and spot.old]
    _require_meaning(seed, traced)
    best, hits = None, -1
    for place in _candidates(seed):
        if seed.is_hit_by(place) and not any(spot.is_misread_by(place) for spot in spots):
            if (count := sum(spot.is_hit_by(place) for spot in others)) > hits:
                best, hits = place, count
            if hits == sum(bool(spot.targets) for spot in others):
                break
    if best is None:
        raise Unproven(f"No selector finds {part.name}, and nothing else, on the new pages.")
    if hits < (1 if part.optional else MIN_PAGES - 1):
        raise Unproven(
            f"Too little evidence for {part.name}: {_written(best)} was derived from one page, "
            f"and finds the known value on {hits} of {len(others)} others."
        )
    found = "the known value" if part.is_value else "the same content"
    note = f"{part.name}: {_written(part.place)} → {_written(best)}. Derived from one page, it "
    return Move(best, f"{note}finds {found} on {hits} of {len(others)} others.")


def _candidates(seed: Spot) -> Iterator[Proposal]:
    part, holders, pairing = seed.part, seed.targets[0], seed.pairing
    old, name = part.place.selector, part.name.rpartition(".")[2]
    if part.place.row:
        node = holders[0].node.parent
        while node and node.tag not in _TABLES.split(", "):
            node = node.parent
        for table in proposals(old, _with_wrappers(node), pairing, "") if node else ():
            yield Proposal(table.selector, part.place.row)
    if part.kind == "table":
        holders = _with_wrappers(holders[0].node.css_first(_TABLES) or holders[0].node)
    for proposal in proposals(old, holders, pairing, name, part.optional):
        if proposal.row is None or (part.is_value and not part.several):
            yield proposal


def _with_wrappers(table: Node) -> list[Holder]:
    parent = table.parent
    return [Holder(node) for node in (table, parent, parent and parent.parent) if node]


def _require_meaning(seed: Spot, traced: Sequence[Spot]) -> None:
    """A number that is the same on every page, such as 0.00, proves nothing by being there."""
    if seed.part.kind == "amount" and len({spot.old[0].text for spot in traced}) == 1:
        old, new = seed.old[0].node, seed.targets[0][0].node
        if not seed.pairing.is_named_alike(old, new):
            raise Unproven(
                f"{seed.part.name} is {seed.old[0].text} on all these pages, so the element "
                "with that text under another label may mean something else."
            )


def _written(place: Proposal) -> str:
    return f"{place.selector}, row {place.row!r}" if place.row else place.selector
