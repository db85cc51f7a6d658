"""One section: from its rows to what it holds, under the contracts that need no other page."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from functools import partial

from ekwscraper.reading.refusals import changed
from ekwscraper.sources.ekw import fields
from ekwscraper.sources.ekw.current import CurrentView
from ekwscraper.sources.ekw.definition import ViewerDefinition
from ekwscraper.sources.ekw.draft import RIGHTS, Draft, Fact, Item
from ekwscraper.sources.ekw.entries import Entries, details
from ekwscraper.sources.ekw.full import FullView
from ekwscraper.sources.ekw.grid import Row
from ekwscraper.sources.ekw.model import (
    COVER,
    Contents,
    Cover,
    History,
    Removed,
    StruckValue,
    ViewName,
)
from ekwscraper.sources.ekw.parts import (
    Entry,
    MigrationComment,
    Mortgage,
    Note,
    Owner,
    PendingApplication,
    Remark,
    Share,
    UnfamiliarField,
)
from ekwscraper.sources.ekw.versions import last_state, removed_by, standing

_BESIDE_ENTRIES = ("pending", "comment")


@dataclass
class Section:
    contents: Contents
    empty: bool = False
    discrepancies: list[Note] = field(default_factory=list)
    """What fails a contract but may be so in the register itself. A reviewer can accept it."""
    warnings: list[Note] = field(default_factory=list)


def read_section(name: str, view: ViewName, rows: list[Row], site: ViewerDefinition) -> Section:
    """Raises Refusal if anything in the rows is not understood."""
    draft = (FullView if view == "full" else CurrentView)(name, site).read(rows)
    return _cover(draft) if name == COVER else _Builder(draft, view, site).build()


def _cover(draft: Draft) -> Section:
    facts = [fact for item in draft.items for fact in item.facts]
    if not any("closed_at" in item.shown for item in draft.items):
        raise changed("field_missing", "The cover does not say whether it is closed.", "closed_at")
    # A field's versions are listed oldest first.
    last = {fact.name: fact.text for fact in facts}.get
    cover = Cover(
        number=fields.register(Item(COVER, facts=facts).required("number")) or "",
        register_type=last("register_type"),
        court=last("court"),
        division=last("division"),
        recorded_at=fields.moment(last("recorded_at")),
        disclosed_at=fields.moment(last("disclosed_at")),
        paper_register_opened_on=fields.day(last("paper_register_opened_on")),
        closed_at=fields.moment(last("closed_at")),
        closure_basis=last("closure_basis"),
    )
    return Section(Contents(cover=cover, unfamiliar_fields=_unfamiliar(COVER, None, facts)))


def _unfamiliar(section: str, entry: str | None, facts: list[Fact]) -> list[UnfamiliarField]:
    return [
        UnfamiliarField(section=section, entry=entry, label=fact.label, text=fact.text)
        for fact in facts
        if fact.name is None
    ]


class _Builder:
    def __init__(self, draft: Draft, view: ViewName, site: ViewerDefinition) -> None:
        self.draft = draft
        self.name = draft.section
        self.entries = Entries(draft, site)
        self.history = History(sections=[self.name])
        self.contents = Contents(
            documents=draft.documents,
            entries=[] if self.name == "III" else None,
            mortgages=[] if self.name == "IV" else None,
            history=self.history if view == "full" else None,
        )
        self.section = Section(self.contents, empty=True)

    def build(self) -> Section:
        for item in self.draft.items:
            self._item(item)
        self._check_emptiness()
        self._check_basis()
        self._check_numbers()
        if self.name == "I-O":
            self._check_property()
        if self.name == "II":
            self._check_shares()
            self._check_co_holders()
        for gap in self.draft.gaps:
            self._report(None, "numbering", gap=gap)
        return self.section

    def _report(self, entry: str | None, code: str, **data: str) -> None:
        note = Note(code=code, section=self.name, entry=entry, data=data)
        self.section.discrepancies.append(note)

    def _item(self, item: Item) -> None:
        number = next(iter(item.all("number")[-1:]), None)
        if item.kind == "comment" and self.contents.history and "text" not in item.shown:
            raise changed("row_missing", "The migration comment lacks the row for its text.")
        if removal := removed_by(item):
            shown = last_state(item)
            kept = shown.every_fact() if self._past(shown, list(removal)) else []
        else:
            shown = standing(item)
            kept = shown.every_fact()
            self._standing(shown, number)
            if item.has_gap():
                note = Note(code="item_missing", section=self.name, entry=number)
                self.section.warnings.append(note)
            self.contents.unfamiliar_fields += _unfamiliar(self.name, number, kept)
        self.history.struck_values += [
            StruckValue(
                section=self.name,
                entry=number,
                label=fact.label,
                text=fact.text,
                basis=list(fact.basis),
                removed_by=list(fact.removed_by),
                removed_at=self._entered_at(list(fact.removed_by)),
            )
            for fact in item.every_fact()
            if fact not in kept
        ]

    def _standing(self, item: Item, number: str | None) -> None:
        contents, entries = self.contents, self.entries
        if item.kind == "mortgage" and contents.mortgages is not None:
            contents.mortgages.append(entries.mortgage(item, partial(self._report, number)))
        elif item.kind == "entry" and contents.entries is not None:
            contents.entries.append(entries.entry(item))
        elif not item.every_fact():
            return
        elif item.kind in _BESIDE_ENTRIES:
            self._beside_entries(item)
            return
        elif item.kind in RIGHTS and (item.parts or not item.all("caption")):
            contents.owners += entries.owners(item)
        elif item.kind == "flat_share" and item.shown - {"caption"}:
            contents.flat_shares += entries.flat_shares(item)
        else:
            self._property(item)
        self.section.empty = False

    def _property(self, item: Item) -> None:
        contents, entries = self.contents, self.entries
        if text := item.one("area"):
            if contents.area not in (None, fields.area(text)):
                raise changed("field_repeated", "The section gives two different areas.", "area")
            contents.area = fields.area(text)
        if item.kind == "parcel":
            contents.parcels.append(entries.parcel(item))
        elif item.kind == "building":
            contents.buildings.append(entries.building(item))
        elif item.kind == "flat":
            if contents.flat is not None:
                raise changed("field_repeated", "The section describes two flats.", "flat")
            contents.flat = entries.flat(item)
        elif item.kind == "attached_right":
            contents.rights.append(entries.attached_right(item))
        elif (caption := item.joined("caption", " ")) or details(item):
            contents.remarks.append(
                Remark(
                    section=self.name,
                    kind=item.kind,
                    caption=caption,
                    details=details(item),
                    basis=item.cited(),
                )
            )

    def _beside_entries(self, item: Item) -> None:
        if item.kind == "comment":
            texts, last = item.all("caption") + item.all("text"), item.one("last_entry_number")
            if last and sum(map(str.isalpha, last)) > 4:
                # Words count as text from the paper register in whichever field they stand.
                texts, last = [*texts, last], None
            comment = MigrationComment(
                section=self.name, text=" ".join(texts) or None, last_entry_number=last
            )
            self.contents.migration_comments.append(comment)
            return
        # One application may be listed twice: as the notary sent it, and as the court took it in.
        decisions = [fields.moment(text) for text in item.all("decided_at")]
        if len(decisions) < max(1, len(item.all("filed_at"))):
            pending = PendingApplication(
                section=self.name,
                text=item.joined("text") or ", ".join(fact.text for fact in item.facts),
                journal=item.joined("journal"),
                filed_at=fields.moment(next(iter(item.all("filed_at")), None)),
            )
            self.contents.pending_applications.append(pending)

    def _past(self, item: Item, basis: list[str]) -> bool:
        """Whether history keeps it as an entry, and not value by value."""
        entries, history, at = self.entries, self.history, self._entered_at(basis)
        if item.kind == "mortgage":
            # A discrepancy in a mortgage that is gone misleads nobody.
            past = entries.mortgage(item, lambda code, **data: None)
            history.mortgages.append(Removed[Mortgage](entry=past, removed_by=basis, removed_at=at))
        elif item.kind == "entry":
            entry = entries.entry(item)
            history.entries.append(Removed[Entry](entry=entry, removed_by=basis, removed_at=at))
        elif item.kind in RIGHTS and item.parts:
            history.owners += [
                Removed[Owner](entry=owner, removed_by=basis, removed_at=at)
                for owner in entries.owners(item)
            ]
        else:
            return False
        return True

    def _entered_at(self, basis: list[str]) -> datetime | None:
        document = self.entries.documents.get(basis[0]) if basis else None
        return document.entered_at if document else None

    def _check_emptiness(self) -> None:
        if self.draft.says_empty and not self.section.empty:
            raise changed("empty_and_not", "The section says that it has no entries, but has some.")
        if not (self.draft.says_empty or any(item.every_fact() for item in self.draft.items)):
            raise changed("not_provably_empty", "The section has no entries, but does not say so.")

    def _check_basis(self) -> None:
        cited = {number for item in self.draft.items for number in item.cited()}
        for item in self.draft.items:
            cited.update(number for fact in item.every_fact() for number in fact.removed_by)
        listed = self.entries.documents
        if unresolved := sorted(cited - listed.keys(), key=int):
            self._report(None, "unresolved_basis", numbers=", ".join(unresolved))
        # In the full view an application without a document may have been refused.
        papers = [n for n, paper in listed.items() if paper.title or not self.contents.history]
        if uncited := [number for number in papers if number not in cited]:
            note = Note(
                code="uncited_basis", section=self.name, data={"numbers": ", ".join(uncited)}
            )
            section = self.section
            (section.warnings if self.name in ("I-O", "I-Sp") else section.discrepancies).append(
                note
            )

    def _check_numbers(self) -> None:
        """The court gives a number once, so a repeat is a doubled entry or hides another."""
        entries = self.contents.entries or self.contents.mortgages or ()
        for number, times in Counter(entry.number for entry in entries).items():
            if times > 1:
                self._report(number, "number_repeated")

    def _check_property(self) -> None:
        if not (self.contents.parcels or self.contents.buildings or self.contents.flat):
            self.section.warnings.append(Note(code="property_missing", section=self.name))

    def _check_shares(self) -> None:
        held: dict[str, list[Share]] = {}
        for owner in self.contents.owners:
            held.setdefault(owner.right, []).extend(owner.shares)
        if self.contents.flat_shares:
            # Where the land is let in usufruct, it is the usufruct that the flats share in.
            captions = {remark.kind for remark in self.contents.remarks}
            let = "perpetual_usufruct" in {*held, *captions} or _total(held.get("ownership")) == 1
            right = "perpetual_usufruct" if let else "ownership"
            held.setdefault(right, []).extend(self.contents.flat_shares)
        if not held:
            self._report(None, "owner_missing")
        for right, shares in held.items():
            if (total := _total(shares)) != 1:
                self._report(None, "shares", right=right, total=str(total or "unknown"))

    def _check_co_holders(self) -> None:
        """The shares still total 1 when one of two spouses is lost."""
        owners = self.contents.owners
        joint = Counter((o.right, s.share_number) for o in owners for s in o.shares if s.community)
        self.section.warnings += [
            Note(code="co_holder_missing", section=self.name, data={"share": share})
            for (_, share), holders in joint.items()
            if holders == 1
        ]


def _total(shares: list[Share] | None) -> Fraction | None:
    """Spouses' share counts once. None if a share has no size, or two."""
    sizes: dict[str, Fraction] = {}
    for share in shares or ():
        if share.numerator is None or share.denominator is None:
            return None
        size = Fraction(int(share.numerator), int(share.denominator))
        if sizes.setdefault(share.share_number, size) != size:
            return None
    return sum(sizes.values(), Fraction())
