"""A register's report for a credit committee, as finished text that can be frozen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from ekwscraper.desk import SOURCE, findings, phrasing
from ekwscraper.desk.linked import linked
from ekwscraper.desk.lists import RegisterList
from ekwscraper.desk.phrasing import Line, Tone, sentence
from ekwscraper.desk.rows import Assessed
from ekwscraper.desk.words import Words
from ekwscraper.reading.outcome import Fields
from ekwscraper.sources.ekw import phrases
from ekwscraper.sources.ekw.model import COVER, SECTIONS
from ekwscraper.sources.ekw.phrases import joined
from ekwscraper.sources.ekw.wording import term
from ekwscraper.store import Store
from ekwscraper.store.rows import Row, now

STATEMENT = (
    "This report is not an official copy (odpis) or extract (wyciąg) of the land register, and has "
    "no force as a document. It was made from pages of the Ministry of Justice's viewer, as of the "
    "time that they print. A mortgage's sum is the security, not the debt. The order of filing is "
    "no opinion on priority."
)


class Proof(Row):
    source: str
    page: str
    label: str


class Fact(Row):
    label: str = ""
    text: str
    tone: Tone = ""
    proof: Proof | None = None


class Part(Row):
    heading: str
    facts: list[Fact]


class Report(Row):
    number: str
    made: datetime
    as_of: datetime | None
    state: str
    tone: Tone
    cautions: list[Fact]
    summary: list[Fact]
    parts: list[Part]
    statement: str

    @property
    def proofs(self) -> list[Proof]:
        facts = (*self.summary, *(fact for part in self.parts for fact in part.facts))
        return list({fact.proof.page: fact.proof for fact in facts if fact.proof}.values())


def report(store: Store, t: Words, listed: RegisterList, row: Assessed) -> Report:
    entry = row.standing.entry
    summary = [
        Fact(label=t("From the list"), text=phrasing.cells(t, item, listed.columns))
        for item in listed.items
        if item.number == row.number and item.cells
    ]
    parts = []
    if row.record:
        writer = _Writer(store, t, row, row.record)
        summary = [*writer.summary(listed), *summary]
        parts = [Part(heading=name, facts=list(facts)) for name, facts in writer.parts().items()]
    return Report(
        number=row.number,
        made=now(),
        as_of=entry.last_verified if entry and not entry.undated else None,
        state=t(row.state),
        tone=findings.STATE_TONES[row.state],
        cautions=[Fact(text=line.text, tone=line.tone) for line in findings.cautions(t, row)],
        summary=summary,
        parts=[part for part in parts if part.facts],
        statement=t(STATEMENT),
    )


@dataclass
class _Writer:
    store: Store
    t: Words
    row: Assessed
    record: Fields

    def summary(self, listed: RegisterList) -> Iterator[Fact]:
        t, record = self.t, self.record
        first = next(iter(record["sections"]))
        as_of = record["as_of"] and t("{time}, Warsaw time", time=t.time(record["as_of"]))
        yield self._fact(t("As of"), as_of or t("no date"), first)
        verdict = findings.encumbrances(t, self.row, record)
        reasons = "; ".join(phrasing.note(t, reason) for reason in record["reasons"])
        text = f"{sentence(verdict.text)} ({reasons or t('sections III and IV are empty')})"
        section = "III" if record["entries"] and not record["mortgages"] else "IV"
        yield self._fact(t("Verdict"), text, section, verdict.tone)
        if listed.lender and (line := findings.verdict(t, self.row)):
            text = f"{sentence(line.text)} ({listed.lender})"
            yield self._fact(t("Lender's mortgage"), text, "IV", line.tone)
            yield from self._lines(findings.grounds(t, self.row))
        if sums := phrasing.secured(t, record["mortgages"] or ()):
            yield self._fact(t("Security, not debt"), "; ".join(sums), "IV")

    def parts(self) -> dict[str, Iterable[Fact]]:
        t, row = self.t, self.row
        changes = [Line(findings.compared(t, row)), *findings.changes(t, row)]
        return {
            t("Needs attention"): self._lines(findings.flags(t, row)),
            t("Changes since the last check"): self._lines(changes),
            t("Property (sections I-O and I-Sp)"): self._sections(
                ("I-O", "I-Sp"), self._property()
            ),
            t("Owners (section II)"): self._sections(("II",), self._owners()),
            t("Rights, claims and restrictions (section III)"): self._sections(
                ("III",), self._entries()
            ),
            t("Mortgages (section IV)"): self._sections(("IV",), self._mortgages()),
            t("Notices, companies and other registers"): self._linked(),
        }

    def _fact(self, label: str, text: str, section: str | None, tone: Tone = "") -> Fact:
        return Fact(label=label, text=text, tone=tone, proof=self._proof(self.record, section))

    def _proof(self, record: Fields, section: str | None) -> Proof | None:
        pages = {name: source["page"] for name, source in record["sections"].items()}
        if section == "result":
            used = record["_meta"]["raw_pages"]
            page = next((id for id in used if id not in pages.values()), pages.get(COVER))
        else:
            page = pages.get(section)
        label = section if section in SECTIONS else self.t("page")
        return Proof(source=SOURCE, page=page, label=label or "") if page else None

    def _lines(self, lines: Iterable[Line]) -> Iterator[Fact]:
        for line in lines:
            fact = self._fact("", line.text, line.section, line.tone)
            if line.is_past and (since := self.row.since):
                past = self._proof(since.previous.fields, line.section)
                if past and self.store.pages(SOURCE).find(past.page):
                    past.label += f" {self.t.day(since.when)}"
                    fact.proof = past
            yield fact

    def _sections(self, names: tuple[str, ...], contents: Iterable[Fact]) -> Iterator[Fact]:
        t, record = self.t, self.record

        def own(field: str) -> Iterator[Fields]:
            return (part for part in record[field] if part["section"] in names)

        for name in (name for name in names if name in record["missing_sections"]):
            yield Fact(text=t("Section {name} was not read.", name=name), tone="bad")
        for filing in own("pending_applications"):
            yield self._fact(t("Pending application"), filing["text"], filing["section"], "warn")
        yield from contents
        if names[0] in record["empty_sections"]:
            yield self._fact("", t("No entries."), names[0])
        for remark in (remark for remark in own("remarks") if remark["kind"] != "property"):
            text = joined(remark["caption"], *phrases.details(remark), separator="; ")
            yield self._fact(sentence(t(term(remark["kind"]))), text, remark["section"])
        for comment in (comment for comment in own("migration_comments") if comment["text"]):
            yield self._fact(t("From the paper register"), comment["text"], comment["section"])
        for field in own("unfamiliar_fields"):
            text = f"{field['label']}: {field['text']}"
            yield self._fact(t("Unfamiliar field"), text, field["section"], "warn")

    def _property(self) -> Iterator[Fact]:
        t, record = self.t, self.record
        flat, area = record["flat"], record["area"]
        places = (part for part in (flat, *record["parcels"], *record["buildings"]) if part)
        parcels = (
            joined(p["number"], p["use"] and f"({p['use']})", separator=" ")
            for p in record["parcels"]
        )
        said = {
            t("Register type"): joined(record["register_type"], record["court"], separator="; "),
            t("Location"): "; ".join(dict.fromkeys(filter(None, map(phrases.address, places)))),
            t("Parcels"): "; ".join(parcels),
            t("Buildings"): "; ".join(
                building["purpose"] or "-" for building in record["buildings"]
            ),
            t("Flat"): flat and joined(flat["purpose"], flat["rooms"], separator="; "),
            t("Area"): area
            and f"{t.number(area['value'])} {area['unit'].lower().replace('2', '²')}",
        }
        yield from (self._fact(label, text, "I-O") for label, text in said.items() if text)
        for right in record["rights"]:
            share = right["numerator"] and phrases.fraction(right)
            text = joined(right["kind"], right["text"], share, right["parent_register"])
            yield self._fact(t("Attached right"), text, "I-Sp")
        if record["closure"] == "not_checked":
            text = t("Not checked: the search result was not saved.")
            yield Fact(label=t("Closure"), text=text)

    def _owners(self) -> Iterator[Fact]:
        t = self.t
        for owner in self.record["owners"]:
            text = f"{phrasing.party(owner)}: {phrasing.shares(t, owner)}"
            yield self._fact(sentence(t(term(owner["right"]))), text, "II")
        if flats := self.record["flat_shares"]:
            text = t.n(
                "Shares of the owners of {n} flat", "Shares of the owners of {n} flats", len(flats)
            )
            yield self._fact(sentence(t(term("flat_share"))), text, "II")

    def _entries(self) -> Iterator[Fact]:
        t = self.t
        for entry in self.record["entries"] or ():
            parties = "; ".join(map(phrasing.party, entry["parties"]))
            lines = [joined(entry["kind"], entry["text"], separator=": ")]
            lines += [t("Party: {names}", names=parties)] if parties else []
            label, text = t("Entry {number}", number=entry["number"]), self._with_rank(lines, entry)
            yield self._fact(label, text, "III", "bad" if entry["enforcement"] else "")

    def _mortgages(self) -> Iterator[Fact]:
        t = self.t
        for mortgage in self.record["mortgages"] or ():
            sum = phrasing.mortgage_sum(t, mortgage)
            lines = [t("{kind}, securing up to {sum}", kind=mortgage["kind"], sum=sum)]
            for party in mortgage["creditors"]:
                lines.append(f"{sentence(t(party['role'] or 'creditor'))}: {phrasing.party(party)}")
            lines += (t("Claim: {text}", text=claim) for claim in mortgage["claims"])
            if shares := mortgage["encumbered_shares"]:
                lines.append(t("On share no. {numbers}", numbers=", ".join(shares)))
            label = t("Mortgage {number}", number=mortgage["number"])
            text = self._with_rank(lines, mortgage)
            yield self._fact(label, text, "IV", "bad" if mortgage["compulsory"] else "")

    def _with_rank(self, lines: list[str], entry: Fields) -> str:
        t = self.t
        filed = entry["filed_at"] and t("filed {time}", time=t.time(entry["filed_at"]))
        return joined(
            joined(lines[0], filed, separator="; "),
            *lines[1:],
            entry["caption"],
            "; ".join(phrases.details(entry)),
            entry["priority"] and t("Priority: “{clause}”", clause=entry["priority"]),
            separator="\n",
        )

    def _linked(self) -> Iterator[Fact]:
        for label, line, page in linked(self.store, self.t, self.row.number):
            proof = page and Proof(source=page[0], page=page[1], label=self.t("page"))
            yield Fact(label=label, text=line.text, tone=line.tone, proof=proof)
